package scheduler

import (
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/berth/berth"
)

// A summer works out the checksum of a status. It reads the content and not its
// encoding, so a store may reorder or reindent JSON. What it writes, and in which
// order, is part of the stored format: a new field needs a new version.
type summer struct{ data []byte }

func (s *summer) status(status *Status) uint32 {
	s.data = s.data[:0]
	s.numbers(int64(status.Version), int64(status.Order), int64(status.Departed), int64(status.Waited), int64(status.Parts), int64(status.Ousted))
	s.texts(status.Job, status.PartOf, status.Quota)
	s.times(status.QueuedAt, status.StartedAt, status.RequeueNotBefore, status.ShortSince, status.WaitingSince, status.EvictAt)
	s.flags(status.NonPreemptible, status.Requeued, status.Removed, status.WaitEnded, status.Suspended, status.Failed,
		status.Failures != nil, status.Evicting != nil)
	s.backoff(status.Backoff)
	if f := status.Failures; f != nil {
		s.numbers(int64(f.Exits), int64(f.Binds), int64(f.InARow), int64(f.Round))
		s.times(f.RanSince)
		s.texts(f.Task, f.Node, f.Message)
		s.texts(f.Nodes...)
	}
	if e := status.Evicting; e != nil {
		s.flags(e.Evicted)
		s.numbers(int64(e.InVain), int64(e.Timeouts))
		s.times(e.NotBefore, e.CountsUntil)
	}
	s.texts(status.TookFrom...)
	sumMap(s, status.DepartedByGroup, func(tasks int) { s.numbers(int64(tasks)) })
	s.tasks(status.Tasks)
	s.tasks(status.Ahead)
	return crc32.ChecksumIEEE(s.data)
}

func (s *summer) tasks(tasks []TaskStatus) {
	s.numbers(int64(len(tasks)))
	for i := range tasks {
		t := &tasks[i]
		s.texts(t.ID, t.Group, string(t.Phase), t.Node)
		s.numbers(int64(t.Attempt))
		s.times(t.Since, t.EvictAt)
		s.flags(t.Confirmed, t.Named, t.Surplus, t.Guessed, t.Provisional, t.Void, t.Exit != nil)
		s.amounts(t.Request)
		s.amounts(t.Share)
		sumMap(s, t.Devices, func(numbers []int) {
			for _, number := range numbers {
				s.numbers(int64(number))
			}
		})
		s.backoff(t.Backoff)
		if e := t.Exit; e != nil {
			s.numbers(int64(e.Attempt), int64(e.Grace), int64(e.Timeouts))
			s.times(e.Since)
			s.texts(string(e.Action), e.For)
			s.flags(e.Confirmed, e.Unissued, e.Unfinished)
			s.backoff(e.Retry)
		}
	}
}

func (s *summer) backoff(b *Backoff) {
	s.flags(b != nil, b != nil && b.Brief)
	if b != nil {
		s.numbers(int64(b.Failures))
		s.times(b.Until)
	}
}

func (s *summer) amounts(r berth.Resources) { sumMap(s, r, func(amount int64) { s.numbers(amount) }) }

// sumMap writes the sum of a hash of each entry, which needs no order.
func sumMap[V any](s *summer, m map[string]V, write func(V)) {
	if len(m) == 0 {
		s.data = append(s.data, 0)
		return
	}
	start, sum := len(s.data), uint64(0)
	for key, value := range m {
		s.texts(key)
		write(value)
		sum += fnv(s.data[start:])
		s.data = s.data[:start]
	}
	s.data = binary.LittleEndian.AppendUint64(append(s.data, 1), sum)
}

// fnv is the 64-bit FNV-1a hash, which package hash/fnv gives only behind an interface that allocates.
func fnv(data []byte) uint64 {
	hash := uint64(14695981039346656037)
	for _, b := range data {
		hash = (hash ^ uint64(b)) * 1099511628211
	}
	return hash
}

func (s *summer) numbers(numbers ...int64) {
	for _, n := range numbers {
		s.data = binary.AppendVarint(s.data, n)
	}
}

func (s *summer) texts(texts ...string) {
	s.data = binary.AppendUvarint(s.data, uint64(len(texts)))
	for _, text := range texts {
		s.data = append(binary.AppendUvarint(s.data, uint64(len(text))), text...)
	}
}

func (s *summer) times(times ...time.Time) {
	for _, t := range times {
		if t.IsZero() {
			s.data = append(s.data, 0)
			continue
		}
		s.data = binary.LittleEndian.AppendUint64(append(s.data, 1), uint64(t.Unix()))
		s.data = binary.LittleEndian.AppendUint32(s.data, uint32(t.Nanosecond()))
	}
}

// flags writes up to eight.
func (s *summer) flags(flags ...bool) {
	var bits byte
	for i, flag := range flags {
		if flag {
			bits |= 1 << i
		}
	}
	s.data = append(s.data, bits)
}

// checksum returns what the state's Checksum should be.
func (p PluginState) checksum() uint32 {
	if p.Version == 1 {
		return crc32.ChecksumIEEE(p.Data)
	}
	var s summer
	s.numbers(int64(p.Version), int64(p.DataVersion))
	s.texts(p.Plugin)
	return crc32.Update(crc32.ChecksumIEEE(s.data), crc32.IEEETable, p.Data)
}
