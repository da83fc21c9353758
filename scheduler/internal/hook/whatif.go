package hook

import "slices"

// InWhatIf reports whether some plugin is asking how a job would fit.
func (s *Set) InWhatIf() bool {
	return slices.ContainsFunc(s.Plugins, func(p *Plugin) bool { return p.asking })
}
