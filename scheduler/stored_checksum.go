package scheduler

import (
	"hash/crc32"
	"math/bits"
	"time"

	"github.com/berth/berth"
)

// A digest is a running hash of a status. It takes in the content and not its
// encoding, so a store may reorder or reindent JSON. The entries of a map and the
// tasks are hashed one by one and added up, so their order does not matter either.
//
// What goes in, and how, is part of the stored format: a new field needs a new version.
type digest uint64

const firstDigest digest = 0x6265727468

// number takes in one word. Each step can be reversed, so a change of one word always changes the digest.
func (d digest) number(n int64) digest {
	const odd = 0x9e3779b97f4a7c15
	return digest(bits.RotateLeft64((uint64(d)^uint64(n))*odd, 31) * odd)
}

func (d digest) numbers(numbers ...int64) digest {
	for _, n := range numbers {
		d = d.number(n)
	}
	return d
}

func (d digest) texts(texts ...string) digest {
	for _, text := range texts {
		word := int64(len(text))
		for i := range len(text) {
			if i%8 == 0 {
				d, word = d.number(word), 0
			}
			word = word<<8 | int64(text[i])
		}
		d = d.number(word)
	}
	return d.number(int64(len(texts)))
}

func (d digest) times(times ...time.Time) digest {
	for i := range times {
		d = d.number(times[i].Unix()).number(int64(times[i].Nanosecond()))
	}
	return d
}

func (d digest) flags(flags ...bool) digest {
	word := int64(1)
	for _, flag := range flags {
		word <<= 1
		if flag {
			word++
		}
	}
	return d.number(word)
}

func (d digest) backoff(b *Backoff) digest {
	if b == nil {
		return d.number(0)
	}
	return d.flags(b.Brief).number(int64(b.Failures)).times(b.Until)
}

func (d digest) fold() uint32 { return uint32(d ^ d>>32) }

func digestOfAmounts(r berth.Resources) (sum digest) {
	for name, amount := range r {
		sum += firstDigest.texts(name).number(amount)
	}
	return sum
}

// checksum returns what the status's Checksum should be.
func (s *Status) checksum() uint32 {
	var tasks digest
	for i := range s.Tasks {
		tasks += s.Tasks[i].digest(digestOfAmounts(s.Tasks[i].Request))
	}
	return s.checksumWith(tasks)
}

// checksumWith is checksum, given the sum of the digests of the status's Tasks.
func (s *Status) checksumWith(tasks digest) uint32 {
	var ahead, departed digest
	for i := range s.Ahead {
		ahead += s.Ahead[i].digest(digestOfAmounts(s.Ahead[i].Request))
	}
	if len(s.DepartedByGroup) > 0 {
		for group, count := range s.DepartedByGroup {
			departed += firstDigest.texts(group).number(int64(count))
		}
	}
	d := firstDigest.numbers(int64(s.Version), int64(s.Order), int64(s.Departed), int64(s.Waited), int64(s.Parts), int64(s.Ousted))
	d = d.numbers(int64(tasks), int64(ahead), int64(departed))
	d = d.texts(s.Job, s.PartOf, s.Quota).texts(s.TookFrom...).backoff(s.Backoff)
	d = d.times(s.QueuedAt, s.StartedAt, s.RequeueNotBefore, s.ShortSince, s.WaitingSince, s.EvictAt)
	d = d.flags(s.NonPreemptible, s.Requeued, s.Removed, s.WaitEnded, s.Suspended, s.Failed, s.Failures != nil, s.Evicting != nil)
	if f := s.Failures; f != nil {
		d = d.numbers(int64(f.Exits), int64(f.Binds), int64(f.InARow), int64(f.Round))
		d = d.times(f.RanSince).texts(f.Task, f.Node, f.Message).texts(f.Nodes...)
	}
	if e := s.Evicting; e != nil {
		d = d.flags(e.Evicted).numbers(int64(e.InVain), int64(e.Timeouts)).times(e.NotBefore, e.CountsUntil)
	}
	for i := range s.Former {
		d = d.number(int64(s.Former[i].digest()))
	}
	return d.fold()
}

func (g *FormerGroup) digest() digest {
	var labels digest
	for key, value := range g.Labels {
		labels += firstDigest.texts(key, value)
	}
	d := firstDigest.texts(g.Name).number(int64(labels))
	for _, a := range g.Avoid {
		d = d.texts(a.Key).flags(a.Soft).numbers(int64(a.Weight), int64(len(a.Selector)))
		for _, r := range a.Selector {
			d = d.texts(r.Key, string(r.Operator)).texts(r.Values...)
		}
	}
	return d
}

// digest returns the task's, given that of its Request.
func (t *TaskStatus) digest(request digest) digest {
	var share, devices digest
	if len(t.Share)+len(t.Devices) > 0 {
		share, devices = digestOfAmounts(t.Share), digestOfDevices(t.Devices)
	}
	d := firstDigest.numbers(int64(t.Attempt), int64(request), int64(share), int64(devices))
	d = d.texts(t.ID, t.Group, string(t.Phase), t.Node).times(t.Since, t.EvictAt).backoff(t.Backoff)
	d = d.flags(t.Confirmed, t.Named, t.Surplus, t.Guessed, t.Provisional, t.Void, t.Exit != nil)
	if e := t.Exit; e != nil {
		d = d.numbers(int64(e.Attempt), int64(e.Grace), int64(e.Timeouts)).times(e.Since).texts(string(e.Action), e.For)
		d = d.flags(e.Confirmed, e.Unissued, e.Unfinished).backoff(e.Retry)
	}
	return d
}

func digestOfDevices(devices map[string][]int) (sum digest) {
	for name, numbers := range devices {
		d := firstDigest.texts(name)
		for _, number := range numbers {
			d = d.number(int64(number))
		}
		sum += d
	}
	return sum
}

// checksum returns what the state's Checksum should be.
func (p PluginState) checksum() uint32 {
	data := crc32.ChecksumIEEE(p.Data)
	if p.Version == 1 {
		return data
	}
	return firstDigest.numbers(int64(p.Version), int64(p.DataVersion), int64(data)).texts(p.Plugin).fold()
}
