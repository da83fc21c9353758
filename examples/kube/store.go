package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/util/retry"

	"github.com/berth/berth/scheduler"
)

const (
	// shards is fixed by what is already stored, and by the names in the Role.
	shards = 8
	// journalLimit is the size, before compression, past which the journal is folded into the shards.
	journalLimit = 128 << 10
	// maxJobsPerWrite keeps one write well inside a ConfigMap's 1 MiB.
	maxJobsPerWrite = 5000

	dataKey   = "entries.json.gz"
	writerKey = "berth/writer"
)

// A store keeps statuses in ConfigMaps, each of which holds a series of entries.
//
// A plan is one write to the journal, so it is stored whole or not at all. The
// journal is folded into shards now and then, and is emptied only after all of
// them are written. Reading the shards and then the journal is therefore right
// wherever a crash came.
//
// A new leader first signs every ConfigMap. The old one's next write then
// conflicts, and since it acts only on stored plans, it starts nothing more.
type store struct {
	client           typedcorev1.ConfigMapInterface
	prefix, identity string

	stored  scheduler.Stored
	journal []byte
	// versions are the resource versions of the ConfigMaps, by name.
	versions map[string]string
	// behind marks the shards that lack something that the journal has.
	behind [shards]bool
}

// An entry is the part of a plan that is stored.
type entry struct {
	Seq          uint64                  `json:"seq"`
	Statuses     []scheduler.Status      `json:"statuses,omitempty"`
	Removed      []string                `json:"removed,omitempty"`
	PluginStates []scheduler.PluginState `json:"pluginStates,omitempty"`
}

func shardOf(name string) int { return int(crc32.ChecksumIEEE([]byte(name)) % shards) }

func (s *store) shardName(i int) string { return fmt.Sprintf("%s-statuses-%d", s.prefix, i) }

func (s *store) journalName() string { return s.prefix + "-journal" }

// open takes the ConfigMaps over, and returns what they hold.
func (s *store) open(ctx context.Context) (scheduler.Stored, error) {
	s.versions = map[string]string{}
	names := []string{s.journalName()}
	for i := range shards {
		names = append(names, s.shardName(i))
	}
	packed := map[string][]byte{}
	for _, name := range names {
		err := retry.RetryOnConflict(retry.DefaultBackoff, func() (err error) {
			packed[name], err = s.sign(ctx, name)
			return err
		})
		if err != nil {
			return scheduler.Stored{}, fmt.Errorf("ConfigMap %s: %w", name, err)
		}
	}
	for _, name := range append(names[1:], names[0]) {
		s.behind = [shards]bool{}
		var err error
		if s.journal, err = s.replay(packed[name]); err != nil {
			return scheduler.Stored{}, fmt.Errorf("ConfigMap %s is damaged: %w", name, err)
		}
	}
	return s.stored, nil
}

func (s *store) sign(ctx context.Context, name string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	found, err := s.client.Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		found, err = s.client.Create(ctx, s.configMap(name, "", nil), metav1.CreateOptions{})
	} else if err == nil {
		found, err = s.client.Update(ctx, s.configMap(name, found.ResourceVersion, found.BinaryData[dataKey]), metav1.UpdateOptions{})
	}
	if err != nil {
		return nil, err
	}
	s.versions[name] = found.ResourceVersion
	return found.BinaryData[dataKey], nil
}

func (s *store) configMap(name, version string, packed []byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version, Annotations: map[string]string{writerKey: s.identity}},
		BinaryData: map[string][]byte{dataKey: packed},
	}
}

// replay applies the entries of one ConfigMap, and returns their text.
func (s *store) replay(packed []byte) ([]byte, error) {
	if len(packed) == 0 {
		return nil, nil
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	for decoder := json.NewDecoder(io.TeeReader(unpacker, &text)); ; {
		var e entry
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			return text.Bytes(), nil
		} else if err != nil {
			return nil, err
		}
		s.apply(e)
	}
}

func (s *store) apply(e entry) {
	s.stored.Apply(scheduler.Plan{Seq: e.Seq, Statuses: e.Statuses, Removed: e.Removed, PluginStates: e.PluginStates})
	for _, status := range e.Statuses {
		s.behind[shardOf(status.Job)] = true
	}
	for _, job := range e.Removed {
		s.behind[shardOf(job)] = true
	}
	for _, state := range e.PluginStates {
		s.behind[shardOf(state.Plugin)] = true
	}
}

// save stores a plan. After an error it may be given the same plan again.
func (s *store) save(ctx context.Context, plan scheduler.Plan) error {
	for statuses, removed := plan.Statuses, plan.Removed; ; {
		n, m := min(len(statuses), maxJobsPerWrite), min(len(removed), maxJobsPerWrite)
		if err := s.add(ctx, entry{plan.Seq, statuses[:n], removed[:m], plan.PluginStates}); err != nil {
			return err
		}
		if statuses, removed = statuses[n:], removed[m:]; len(statuses)+len(removed) == 0 {
			return nil
		}
	}
}

func (s *store) add(ctx context.Context, e entry) error {
	if len(s.journal) > journalLimit {
		if err := s.fold(ctx); err != nil {
			return err
		}
		s.journal = nil
	}
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	journal := slices.Concat(s.journal, text, []byte("\n"))
	if err := s.write(ctx, s.journalName(), journal); err != nil {
		return err
	}
	s.journal = journal
	s.apply(e)
	return nil
}

func (s *store) fold(ctx context.Context) error {
	var entries [shards]entry
	for job, status := range s.stored.Statuses {
		e := &entries[shardOf(job)]
		e.Statuses = append(e.Statuses, status)
	}
	for plugin, state := range s.stored.PluginStates {
		e := &entries[shardOf(plugin)]
		e.PluginStates = append(e.PluginStates, state)
	}
	for i, e := range entries {
		if !s.behind[i] {
			continue
		}
		e.Seq = s.stored.Seq
		text, err := json.Marshal(e)
		if err != nil {
			return err
		}
		if err := s.write(ctx, s.shardName(i), text); err != nil {
			return err
		}
		s.behind[i] = false
	}
	return nil
}

func (s *store) write(ctx context.Context, name string, text []byte) error {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write(text)
	if err := errors.Join(err, packer.Close()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	written, err := s.client.Update(ctx, s.configMap(name, s.versions[name], packed.Bytes()), metav1.UpdateOptions{})
	if err == nil {
		s.versions[name] = written.ResourceVersion
		return nil
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The conflict may be with a write of our own whose answer was lost.
		switch found, err := s.client.Get(ctx, name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err), err == nil && found.Annotations[writerKey] != s.identity:
			return fmt.Errorf("%w: ConfigMap %s was taken over or deleted", errDeposed, name)
		case err == nil:
			s.versions[name] = found.ResourceVersion
		}
	}
	return fmt.Errorf("ConfigMap %s: %w", name, err)
}
