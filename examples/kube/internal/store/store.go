// Package store keeps the scheduler's statuses in ConfigMaps, for the next leader.
package store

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
	"time"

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
	// The journal is folded into the shards before it outgrows journalLimit, or once
	// writing its old entries again with each new one has cost rewriteLimit bytes.
	journalLimit = 512 << 10
	rewriteLimit = 4 << 20
	// maxJobsPerWrite keeps one write well inside a ConfigMap's 1 MiB.
	maxJobsPerWrite = 5000

	dataKey   = "entries.json.gz"
	writerKey = "berth/writer"

	requestTimeout = 30 * time.Second
)

// ErrTakenOver says that this process must plan no more.
var ErrTakenOver = errors.New("it was taken over by another leader, or deleted")

// A Store keeps statuses in ConfigMaps, each of which holds a series of entries.
//
// A plan is one write to the journal, so it is stored whole or not at all. The
// journal is folded into shards now and then, and is emptied only after all of
// them are written. Reading the shards and then the journal is therefore right
// wherever a crash came.
//
// A new leader first signs every ConfigMap. The old one's next write then
// conflicts, and since it acts only on stored plans, it starts nothing more.
type Store struct {
	client           typedcorev1.ConfigMapInterface
	prefix, identity string

	stored scheduler.Stored
	// journal is compressed.
	journal   []byte
	rewritten int
	// packer is kept because a new one allocates a megabyte.
	packer *gzip.Writer
	// versions are the resource versions of the ConfigMaps, by name.
	versions map[string]string
	// behind marks the shards that lack something that the journal has.
	behind [shards]bool
}

// New returns a store in the ConfigMaps whose names have this prefix. The identity signs them.
func New(client typedcorev1.ConfigMapInterface, prefix, identity string) *Store {
	return &Store{client: client, prefix: prefix, identity: identity, packer: gzip.NewWriter(nil)}
}

// An entry is the part of a plan that is stored.
type entry struct {
	Seq          uint64                  `json:"seq"`
	Statuses     []scheduler.Status      `json:"statuses,omitempty"`
	Removed      []string                `json:"removed,omitempty"`
	PluginStates []scheduler.PluginState `json:"pluginStates,omitempty"`
}

func shardOf(name string) int { return int(crc32.ChecksumIEEE([]byte(name)) % shards) }

func (s *Store) shardName(i int) string { return fmt.Sprintf("%s-statuses-%d", s.prefix, i) }

func (s *Store) journalName() string { return s.prefix + "-journal" }

// Open takes the ConfigMaps over, and returns what they hold.
func (s *Store) Open(ctx context.Context) (scheduler.Stored, error) {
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
		if err := s.replay(packed[name]); err != nil {
			return scheduler.Stored{}, fmt.Errorf("ConfigMap %s is damaged: %w", name, err)
		}
	}
	s.journal = packed[s.journalName()]
	return s.stored, nil
}

func (s *Store) sign(ctx context.Context, name string) ([]byte, error) {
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

func (s *Store) configMap(name, version string, packed []byte) *corev1.ConfigMap {
	return &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version, Annotations: map[string]string{writerKey: s.identity}},
		BinaryData: map[string][]byte{dataKey: packed},
	}
}

// replay applies the entries of one ConfigMap.
func (s *Store) replay(packed []byte) error {
	if len(packed) == 0 {
		return nil
	}
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	for decoder := json.NewDecoder(unpacker); ; {
		var e entry
		if err := decoder.Decode(&e); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		s.apply(e)
	}
}

func (s *Store) apply(e entry) {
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

// Save stores a plan. After an error it may be given the same plan again.
func (s *Store) Save(ctx context.Context, plan scheduler.Plan) error {
	for _, e := range split(plan) {
		if err := s.add(ctx, e); err != nil {
			return err
		}
	}
	return nil
}

// split returns one entry, unless the plan is too large. Then a status comes after its
// parts and before the removal of its old ones, so that a crash leaves none without them.
func split(plan scheduler.Plan) (entries []entry) {
	if len(plan.Statuses)+len(plan.Removed) <= maxJobsPerWrite {
		return []entry{{plan.Seq, plan.Statuses, plan.Removed, plan.PluginStates}}
	}
	var parts, jobs []scheduler.Status
	set := map[string]bool{}
	for _, status := range plan.Statuses {
		set[status.Job] = true
		if status.PartOf != "" {
			parts = append(parts, status)
		} else {
			jobs = append(jobs, status)
		}
	}
	for statuses := range slices.Chunk(append(parts, jobs...), maxJobsPerWrite) {
		entries = append(entries, entry{Seq: plan.Seq, Statuses: statuses})
	}
	removed := slices.DeleteFunc(slices.Clone(plan.Removed), func(name string) bool { return set[name] })
	// A job's name is a prefix of those of its parts.
	slices.Sort(removed)
	for names := range slices.Chunk(removed, maxJobsPerWrite) {
		entries = append(entries, entry{Seq: plan.Seq, Removed: names})
	}
	entries[len(entries)-1].PluginStates = plan.PluginStates
	return entries
}

func (s *Store) add(ctx context.Context, e entry) error {
	packed, err := s.pack(e)
	if err != nil {
		return err
	}
	if len(s.journal) > 0 && (len(s.journal)+len(packed) > journalLimit || s.rewritten > rewriteLimit) {
		if err := s.fold(ctx); err != nil {
			return err
		}
		s.journal = nil
		s.rewritten = 0
	}
	// Streams of gzip that follow each other are one stream.
	journal := slices.Concat(s.journal, packed)
	if err := s.write(ctx, s.journalName(), journal); err != nil {
		return err
	}
	s.rewritten += len(s.journal)
	s.journal = journal
	s.apply(e)
	return nil
}

func (s *Store) pack(e entry) ([]byte, error) {
	var packed bytes.Buffer
	s.packer.Reset(&packed)
	err := errors.Join(json.NewEncoder(s.packer).Encode(e), s.packer.Close())
	return packed.Bytes(), err
}

func (s *Store) fold(ctx context.Context) error {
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
		packed, err := s.pack(e)
		if err != nil {
			return err
		}
		if err := s.write(ctx, s.shardName(i), packed); err != nil {
			return err
		}
		s.behind[i] = false
	}
	return nil
}

func (s *Store) write(ctx context.Context, name string, packed []byte) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	written, err := s.client.Update(ctx, s.configMap(name, s.versions[name], packed), metav1.UpdateOptions{})
	if err == nil {
		s.versions[name] = written.ResourceVersion
		return nil
	}
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		// The conflict may be with a write of our own whose answer was lost.
		switch found, err := s.client.Get(ctx, name, metav1.GetOptions{}); {
		case apierrors.IsNotFound(err), err == nil && found.Annotations[writerKey] != s.identity:
			return fmt.Errorf("ConfigMap %s: %w", name, ErrTakenOver)
		case err == nil:
			s.versions[name] = found.ResourceVersion
		}
	}
	return fmt.Errorf("ConfigMap %s: %w", name, err)
}
