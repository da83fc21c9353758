package store

// A Peak is the most entries that a map has had since it was made. Go's maps never give memory back.
type Peak int

// Delete removes a key, and replaces a map that is then empty and once was large.
func Delete[K comparable, V any](m *map[K]V, key K, peak *Peak) {
	*peak = max(*peak, Peak(len(*m)))
	delete(*m, key)
	if len(*m) == 0 && *peak > 1024 {
		*m, *peak = map[K]V{}, 0
	}
}
