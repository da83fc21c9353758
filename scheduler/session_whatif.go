package scheduler

// InWhatIf reports whether the hook is asked on behalf of a plugin's [Trial], and not of a job's own attempt.
// That plugin has no say meanwhile, so what the hook works out with what-ifs of its own is not to be kept.
func (s *Session) InWhatIf() bool { return s.cycle().Hooks.InWhatIf() }
