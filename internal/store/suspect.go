package store

import (
	"hash/crc32"
	"maps"
	"slices"
	"time"
)

const (
	// jobsToSuspect is for how many different jobs a node must have failed, with no success between.
	jobsToSuspect = 3
	// firstSuspicion doubles each time that a node fails again, up to longestSuspicion.
	firstSuspicion   = 10 * time.Minute
	longestSuspicion = 7 * 24 * time.Hour
)

// NodeFailures is the binds that have failed on a node since one last succeeded there, or it changed.
type NodeFailures struct {
	// Kind is a hash of what the node was, by which a change is noticed across a restart.
	Kind uint32
	// Jobs are the first few that it failed for.
	Jobs []string
	// Times counts how often it has become suspect. Until is when that ends, or zero until a cycle has seen it.
	Times int
	Until time.Time
}

func (f *NodeFailures) suspect(now time.Time) bool {
	return f != nil && f.Times > 0 && (f.Until.IsZero() || now.Before(f.Until))
}

type suspectTable struct {
	nodeFailures map[string]*NodeFailures
	// unstampedNodes are the suspects whose Until is still zero.
	unstampedNodes []*NodeFailures
	// NodeFailureVersion counts changes of [Store.NodeFailures].
	NodeFailureVersion uint64
}

// Suspect reports whether the node is to be used only if no other fits.
func (s *Store) Suspect(n *Node) bool {
	return len(s.nodeFailures) > 0 && s.nodeFailures[n.Name].suspect(s.Now)
}

// AnySuspect reports whether any node is suspect. It costs nothing in a cluster where no bind fails.
func (s *Store) AnySuspect() bool {
	for _, f := range s.nodeFailures {
		if f.suspect(s.Now) {
			return true
		}
	}
	return false
}

// Suspects returns the suspect nodes by name.
func (s *Store) Suspects() (nodes []*Node) {
	if len(s.nodeFailures) == 0 {
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(s.nodeFailures)) {
		if n := s.Node(name); n != nil && s.Suspect(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

// NodeFailures returns the failures by node name. The caller must not change them.
func (s *Store) NodeFailures() map[string]*NodeFailures { return s.nodeFailures }

// RestoreNodeFailures takes in a node's failures, before the node is set.
func (s *Store) RestoreNodeFailures(node string, f NodeFailures) {
	if s.nodeFailures == nil {
		s.nodeFailures = map[string]*NodeFailures{}
	}
	s.nodeFailures[node] = &f
	if f.Times > 0 && f.Until.IsZero() {
		s.unstampedNodes = append(s.unstampedNodes, &f)
	}
}

// ForgetAbsentNodes drops the restored failures of nodes that the host has not set again.
func (s *Store) ForgetAbsentNodes() {
	for name := range s.nodeFailures {
		if n := s.Node(name); n == nil || !n.Kind.Present {
			delete(s.nodeFailures, name)
			s.NodeFailureVersion++
		}
	}
}

func (k *Kind) hash() uint32 { return crc32.ChecksumIEEE([]byte(k.key)) }

// blame records that a bind of a job has failed on a node.
func (s *Store) blame(n *Node, j *Job) {
	if !n.Kind.Present {
		return
	}
	if s.nodeFailures[n.Name] == nil {
		s.RestoreNodeFailures(n.Name, NodeFailures{Kind: n.Kind.hash()})
	}
	f := s.nodeFailures[n.Name]
	if len(f.Jobs) < jobsToSuspect && !slices.Contains(f.Jobs, j.Name) {
		f.Jobs = append(f.Jobs, j.Name)
		s.NodeFailureVersion++
	}
	if len(f.Jobs) == jobsToSuspect && !f.suspect(s.Now) {
		f.Times, f.Until = min(f.Times+1, maxFailures), noTime
		s.unstampedNodes = append(s.unstampedNodes, f)
		s.NodeFailureVersion++
	}
}

// absolve forgets a node's failures.
func (s *Store) absolve(n *Node) {
	if len(s.nodeFailures) > 0 && s.nodeFailures[n.Name] != nil {
		delete(s.nodeFailures, n.Name)
		s.NodeFailureVersion++
	}
}

func (s *Store) absolveIfChanged(n *Node) {
	if f := s.nodeFailures[n.Name]; f != nil && (!n.Kind.Present || f.Kind != n.Kind.hash()) {
		s.absolve(n)
	}
}

// StampSuspects gives the present time to the nodes that have become suspect. Call it in every cycle.
func (s *Store) StampSuspects() {
	for _, f := range s.unstampedNodes {
		f.Until = s.Now.Add(min(doubled(firstSuspicion, f.Times-1), longestSuspicion))
		s.NodeFailureVersion++
	}
	s.unstampedNodes = nil
}
