package hook

import "fmt"

// A Failure is a hook's error or panic.
type Failure struct {
	Plugin *Plugin
	Err    error
}

// enter marks the start of a hook, and returns what [Set.leave] needs.
func (s *Set) enter(p *Plugin) (outer int) {
	outer, s.inside = s.inside, p.ID
	return outer
}

// leave marks the end of a hook. One that panics never gets here, which is how [Set.Guard] knows whom to blame.
func (s *Set) leave(outer int) { s.inside = outer }

// leaveWith is leave for a hook that answered with a refusal or nil. It aborts if that is a failure.
func (s *Set) leaveWith(outer int, r *Refusal) {
	if r != nil && r.Err != nil {
		Abort(r.Err)
	}
	s.leave(outer)
}

// Running returns the plugin whose hook is running, or nil.
func (s *Set) Running() *Plugin {
	if s.inside == 0 {
		return nil
	}
	return s.Plugins[s.inside-1]
}

// Guard runs work, and returns the failure of a hook that it called, if any. A
// panic outside every hook is a fault of Berth's own, and is not hidden.
func (s *Set) Guard(work func()) (failure *Failure) {
	outer := s.inside
	s.inside = 0
	defer s.catch(outer, &failure)
	work()
	return nil
}

// catch ends guarded work. If a hook has not returned, its panic becomes the failure.
func (s *Set) catch(outer int, failure **Failure) {
	if s.inside != 0 {
		*failure = &Failure{s.Running(), asError(recover())}
	}
	s.inside = outer
}

// Call runs one hook of a plugin as [Set.Guard] would.
func (s *Set) Call(p *Plugin, hook func()) (failure *Failure) {
	defer s.catch(s.enter(p), &failure)
	hook()
	s.leave(0)
	return nil
}

// WhatIf is [Set.Guard] for a question that the running hook asks. Its plugin has no say on placement meanwhile.
func (s *Set) WhatIf(work func()) *Failure {
	if p := s.Running(); p != nil {
		defer func(was bool) { p.asking = was }(p.asking)
		p.asking = true
	}
	return s.Guard(work)
}

type abort struct{ err error }

// Abort ends the running hook, and the work that called it, with an error.
func Abort(err error) { panic(abort{err}) }

func asError(panicked any) error {
	if a, ok := panicked.(abort); ok {
		return a.err
	}
	return fmt.Errorf("panic: %v", panicked)
}
