package store

// Vector is an amount for each resource, indexed by [Resource.ID]. Amounts past its end are zero.
type Vector []int64

// An Amount is so much of one resource.
type Amount struct {
	// ID is Resource.ID, kept here to save the hot path a pointer.
	ID       int
	Value    int64
	Resource *Resource
}

// At returns the amount of one resource.
func (v Vector) At(id int) int64 {
	if uint(id) < uint(len(v)) {
		return v[id]
	}
	return 0
}

// Covers reports whether the vector holds every one of the amounts.
func (v Vector) Covers(amounts []Amount) bool {
	for i := range amounts {
		a := &amounts[i]
		if uint(a.ID) >= uint(len(v)) || v[a.ID] < a.Value {
			return false
		}
	}
	return true
}

// Add adds the amounts, times over.
func (v *Vector) Add(amounts []Amount, times int64) {
	for i := range amounts {
		v.addAt(amounts[i].ID, amounts[i].Value*times)
	}
}

// AddVector adds another vector, times over.
func (v *Vector) AddVector(w Vector, times int64) {
	for id, value := range w {
		if value != 0 {
			v.addAt(id, value*times)
		}
	}
}

func (v *Vector) addAt(id int, value int64) {
	if id >= len(*v) {
		*v = append(*v, make(Vector, id+1-len(*v))...)
	}
	(*v)[id] += value
}

func (v *Vector) set(id int, value int64) { v.addAt(id, value-v.At(id)) }
