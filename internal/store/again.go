package store

// TryAgain makes a placed task wait for a node, as it will once it has exited, until [Store.Rollback] undoes it.
func (s *Store) TryAgain(t *Task) {
	t.Group.waitingFrom = min(t.Group.waitingFrom, int32(t.Index()))
	s.Try(t, Pending, nil)
}
