package solve

import (
	"slices"

	"github.com/berth/berth/internal/store"
)

// Moving reports whether a job has room held for tasks that are still leaving. It has no turn until they have gone.
func Moving(j *store.Job) bool {
	return j.Ahead() > 0 && slices.ContainsFunc(j.Claims, func(t *store.Task) bool { return t.StandsFor() != nil })
}

// CanMeet reports whether a job's claims will still be a good placement once the leaving tasks are gone.
func (s *Solver) CanMeet(j *store.Job) bool {
	defer s.Store.Rollback(s.Store.Mark())
	// Claims ahead are judged in full only once their tasks have taken them over.
	if j.Ahead() > 0 {
		s.lift(j)
		_, ok := laterClaims(j)
		return ok
	}
	if !s.begin(j, nil) {
		return false
	}
	if s.placer.HoldsClaims(s.ask, store.Later) {
		return true
	}
	// A filter's refusal that only later claims cause must not drop the earlier
	// claim, or two jobs could undo each other's for ever.
	later, _ := laterClaims(j)
	for _, t := range later {
		s.Store.Try(t, store.Pending, nil)
	}
	return len(later) > 0 && s.placer.HoldsClaims(s.ask, store.Later)
}

// CanMeetNow reports whether a job that is ready could be bound where it has claims.
func (s *Solver) CanMeetNow(j *store.Job) bool {
	defer s.Store.Rollback(s.Store.Mark())
	return s.begin(j, nil) && s.placer.HoldsClaims(s.ask, store.Now)
}

// Hopeless returns the last of the other jobs that have a claim on one of a job's
// nodes which would lack room even if there were no other, or nil.
func Hopeless(j *store.Job) (last *store.Job) {
	var reader store.RoomReader
	seen := map[*store.Node]bool{}
	for _, own := range j.Claims {
		n := own.Nominated
		if seen[n] {
			continue
		}
		seen[n] = true
		room := reader.Read(n, store.Later).Copy(store.Room{})
		for _, t := range n.Claims {
			room.Free(t)
		}
		for _, t := range n.Claims {
			if t.Job != j && !room.FitsOn(t.Shape, t.Devices) && (last == nil || store.CompareJobs(last, t.Job) < 0) {
				last = t.Job
			}
		}
	}
	return last
}

// laterClaims returns the claims that were made after a job's lifted ones on its nodes, if those still have room.
func laterClaims(j *store.Job) (later []*store.Task, roomForAll bool) {
	var reader store.RoomReader
	left := map[*store.Node]*store.Room{}
	for _, t := range j.Claims {
		n, devices := t.Nominated, t.ClaimedSpot().Devices
		if left[n] == nil {
			left[n] = new(reader.Read(n, store.Later).Copy(store.Room{}))
			later = append(later, slices.DeleteFunc(slices.Clone(n.Claims), func(other *store.Task) bool { return other.Token < t.Token })...)
		}
		if !n.Kind.Accepts(t.Shape) || !left[n].FitsOn(t.Shape, devices) {
			return nil, false
		}
		left[n].Take(t.Shape, devices)
	}
	return later, true
}
