package solve

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// CanMeet reports whether a job's claims will still be a good placement once the leaving tasks are gone.
func (s *Solver) CanMeet(j *store.Job) bool {
	defer s.Store.Rollback(s.Store.Mark())
	if !s.begin(j, nil) {
		return false
	}
	if s.placer.HoldsClaims(s.ask, store.Later) {
		return true
	}
	// A filter's refusal that only later claims cause must not drop the earlier
	// claim, or two jobs could undo each other's for ever.
	later := laterClaims(j)
	for _, t := range later {
		s.Store.Try(t, store.Pending, nil)
	}
	return len(later) > 0 && s.placer.HoldsClaims(s.ask, store.Later)
}

// laterClaims returns the claims that were made after a job's lifted ones on its nodes, if there is room for all.
func laterClaims(j *store.Job) (later []*store.Task) {
	var reader store.RoomReader
	left := map[*store.Node]*store.Room{}
	for _, t := range j.Claims {
		n, devices := t.Nominated, t.ClaimedSpot().Devices
		if left[n] == nil {
			left[n] = new(reader.Read(n, store.Later).Copy(store.Room{}))
			later = append(later, slices.DeleteFunc(slices.Clone(n.Claims), func(other *store.Task) bool { return other.Token < t.Token })...)
		}
		if !left[n].FitsOn(t.Shape, devices) {
			return nil
		}
		left[n].Take(t.Shape, devices)
	}
	return later
}
