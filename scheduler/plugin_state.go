package scheduler

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/multierr"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
	"github.com/berth/berth/scheduler/internal/hook"
)

// PluginState is what one plugin needs after a restart. The scheduler keeps one
// of its own, named "berth.nodes", once a bind has failed.
type PluginState struct {
	// Version is that of this envelope, and DataVersion the plugin's own.
	Version     int    `json:"version"`
	Plugin      string `json:"plugin"`
	DataVersion int    `json:"dataVersion"`
	Data        []byte `json:"data"`
	// Checksum is of all the other fields. In version 1 it is of Data alone.
	Checksum uint32 `json:"checksum"`
}

type keptState struct {
	plugin  *hook.Plugin
	version int
	save    func() []byte
	load    func(version int, data []byte) error
	last    []byte
}

// KeepState makes some of the plugin's state survive a restart. A second call replaces the first.
//
// save is asked after each cycle that follows a change, and its bytes go into the
// plan, under the given version, if they differ from the last. load is called in
// [New] with stored bytes of that version or an earlier one. Bytes of a later
// version, or damaged ones, fail New without reaching it.
func (r *Registry) KeepState(version int, save func() []byte, load func(version int, data []byte) error) {
	s := r.scheduler
	if n := len(s.states); n > 0 && s.states[n-1].plugin == r.plugin {
		s.states = s.states[:n-1]
	}
	s.states = append(s.states, &keptState{plugin: r.plugin, version: version, save: save, load: load})
}

func (s *Scheduler) saveStates() (changed []PluginState) {
	if s.savedAt == s.store.Revision && (s.saveAgainAt.IsZero() || s.store.Now.Before(s.saveAgainAt)) {
		return nil
	}
	s.savedAt, s.saveAgainAt = s.store.Revision, time.Time{}
	for _, k := range s.states {
		var data []byte
		if failure := s.hooks.Call(k.plugin, func() { data = k.save() }); failure != nil {
			s.hookFailed(nil, failure)
			s.saveAgainAt = s.store.Now.Add(store.BriefBackoff)
		} else if !bytes.Equal(data, k.last) {
			k.last = bytes.Clone(data)
			changed = append(changed, newState(k.plugin.Name, k.version, bytes.Clone(data)))
		}
	}
	return changed
}

func (s *Scheduler) loadStates(stored map[string]PluginState) (err error) {
	for _, name := range slices.Sorted(maps.Keys(stored)) {
		if state := stored[name]; state.Version == FormatVersion && state.Plugin != name {
			err = multierr.Append(err, &berth.Fault{Place: statePlace(state.Plugin), Cause: fmt.Sprintf("it is kept under the name %q", name)})
		}
	}
	for _, k := range s.states {
		if state, ok := stored[k.plugin.Name]; ok {
			err = multierr.Append(err, s.loadState(k, state))
		}
	}
	return err
}

func newState(plugin string, version int, data []byte) PluginState {
	state := PluginState{Version: FormatVersion, Plugin: plugin, DataVersion: version, Data: data}
	state.Checksum = state.checksum()
	return state
}

func statePlace(plugin string) string { return fmt.Sprintf("stored state of plugin %q", plugin) }

// validate checks a state that is kept for a plugin, which reads data up to a version.
func (p PluginState) validate(plugin string, version int) error {
	place := statePlace(plugin)
	switch {
	case p.Version > FormatVersion:
		return fmt.Errorf("%s: version %d was %w, and this one reads up to %d", place, p.Version, ErrNewerVersion, FormatVersion)
	case p.DataVersion > version:
		return fmt.Errorf("%s: data version %d was %w, and the plugin reads up to %d", place, p.DataVersion, ErrNewerVersion, version)
	case p.Version < 1:
		return &berth.Fault{Place: place, Cause: "damaged: it has no version"}
	case p.Checksum != p.checksum():
		return &berth.Fault{Place: place, Cause: "damaged: the checksum does not match"}
	}
	return nil
}

func (s *Scheduler) loadState(k *keptState, state PluginState) (err error) {
	if err := state.validate(k.plugin.Name, k.version); err != nil {
		return err
	}
	if failure := s.hooks.Call(k.plugin, func() { err = k.load(state.DataVersion, bytes.Clone(state.Data)) }); failure != nil {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("%s: %w", statePlace(k.plugin.Name), err)
	}
	if state.DataVersion == k.version {
		k.last = bytes.Clone(state.Data)
	}
	return nil
}
