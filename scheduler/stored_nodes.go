package scheduler

import (
	"encoding/json"
	"time"

	"github.com/berth/berth"
	"github.com/berth/berth/internal/store"
)

// nodeStateName is the name of the [PluginState] in which the scheduler keeps which nodes fail
// their binds. That way it reaches the store of every host, whenever that was written.
const nodeStateName = "berth.nodes"

const nodeStateVersion = 1

// nodeFailures is the stored form of [store.NodeFailures].
type nodeFailures struct {
	Kind  uint32    `json:"kind"`
	Jobs  []string  `json:"jobs"`
	Times int       `json:"times,omitempty"`
	Until time.Time `json:"until,omitzero"`
}

// appendNodeState appends the nodes' failures, if they have changed.
func (s *Scheduler) appendNodeState(states []PluginState) []PluginState {
	s.store.StampSuspects()
	if s.nodesUnchecked {
		s.store.ForgetAbsentNodes()
		s.nodesUnchecked = false
	}
	if s.nodesSavedAt == s.store.NodeFailureVersion {
		return states
	}
	s.nodesSavedAt = s.store.NodeFailureVersion
	state := s.nodeState()
	if string(state.Data) == s.savedNodes {
		return states
	}
	s.savedNodes = string(state.Data)
	return append(states, state)
}

// nodeState has no data if no node has failures.
func (s *Scheduler) nodeState() PluginState {
	byNode := map[string]nodeFailures{}
	for name, f := range s.store.NodeFailures() {
		byNode[name] = nodeFailures(*f)
	}
	var data []byte
	if len(byNode) > 0 {
		// It cannot fail: a cycle's time is kept well inside the years that JSON holds.
		data, _ = json.Marshal(byNode)
	}
	return newState(nodeStateName, nodeStateVersion, data)
}

func (s *Scheduler) loadNodeFailures(states map[string]PluginState) error {
	state, ok := states[nodeStateName]
	if !ok {
		return nil
	}
	if err := state.validate(nodeStateName, nodeStateVersion); err != nil || len(state.Data) == 0 {
		return err
	}
	var byNode map[string]nodeFailures
	if err := json.Unmarshal(state.Data, &byNode); err != nil {
		return &berth.Fault{Place: statePlace(nodeStateName), Cause: "damaged: " + err.Error()}
	}
	for name, f := range byNode {
		s.store.RestoreNodeFailures(name, store.NodeFailures(f))
	}
	s.savedNodes, s.nodesUnchecked = string(state.Data), true
	return nil
}
