package scheduler

import (
	"encoding/json"
	"fmt"
	"iter"
	"strings"

	"go.uber.org/multierr"

	"github.com/berth/berth"
)

// The keys of records.
const (
	seqKey       = "seq"
	statusPrefix = "status/"
	statePrefix  = "plugin/"
)

// A Record is one write to a key-value store. A nil Value deletes the key.
type Record struct {
	Key   string
	Value []byte
}

// Records returns what the plan says to store, as writes to a key-value store. Make
// them in order and in one transaction, before acting on the plan. They hold only
// what changed, so their cost does not grow with the cluster. [ParseRecords] reads them back.
func (p Plan) Records() ([]Record, error) {
	var records []Record
	var faults error
	for _, job := range p.Removed {
		records = append(records, Record{Key: statusPrefix + job})
	}
	put := func(key string, value []byte, err error) {
		records = append(records, Record{key, value})
		faults = multierr.Append(faults, err)
	}
	for _, status := range p.Statuses {
		value, err := json.Marshal(status)
		put(statusPrefix+status.Job, value, err)
	}
	for _, state := range p.PluginStates {
		value, err := json.Marshal(state)
		put(statePrefix+state.Plugin, value, err)
	}
	value, err := json.Marshal(p.Seq)
	put(seqKey, value, err)
	return records, faults
}

// ParseRecords reads every key and value that [Plan.Records] left in a store, in any order,
// for [WithStored]. It keeps none of the bytes. Its errors are those of [ParseStatus].
func ParseRecords(records iter.Seq2[string, []byte]) (Stored, error) {
	stored := Stored{Statuses: map[string]Status{}, PluginStates: map[string]PluginState{}}
	var faults error
	for key, value := range records {
		if err := stored.parseRecord(key, value); err != nil {
			faults = multierr.Append(faults, fmt.Errorf("record %q: %w", key, err))
		}
	}
	if faults != nil {
		return Stored{}, faults
	}
	return stored, nil
}

func (s *Stored) parseRecord(key string, value []byte) (err error) {
	if job, ok := strings.CutPrefix(key, statusPrefix); ok {
		s.Statuses[job], err = ParseStatus(value)
		return err
	}
	if plugin, ok := strings.CutPrefix(key, statePrefix); ok {
		var state PluginState
		err = json.Unmarshal(value, &state)
		s.PluginStates[plugin] = state
	} else if key == seqKey {
		err = json.Unmarshal(value, &s.Seq)
	} else {
		return &berth.Fault{Place: "key", Cause: "no plan writes it"}
	}
	if err != nil {
		return &berth.Fault{Place: "value", Cause: "damaged: " + err.Error()}
	}
	return nil
}
