package dialect

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/berth/berth"
)

// A familyKey is a key whose value names an object of that family.
type familyKey struct {
	key    string
	family Family
}

// In each list, an earlier key beats a later one.
var (
	gangKeys = []familyKey{
		{"scheduling.k8s.io/group-name", Volcano},
		{"scheduling.volcano.sh/group-name", Volcano},
		{"pod-group-name", KAI},
		{"gang.scheduling.koordinator.sh/name", Koordinator},
		{"scheduling.x-k8s.io/pod-group", SchedulerPlugins},
		{"pod-group.scheduling.sigs.k8s.io", Koordinator},
		{"pod-group.scheduling.sigs.k8s.io/name", Koordinator},
		{"kueue.x-k8s.io/pod-group-name", ""},
	}
	minimumKeys = []string{
		"scheduling.volcano.sh/group-min-member",
		"gang.scheduling.koordinator.sh/min-available",
		"pod-group.scheduling.sigs.k8s.io/min-available",
		"kueue.x-k8s.io/pod-group-total-count",
		"kai.scheduler/batch-min-member",
	}
	queueKeys = []familyKey{
		{"scheduling.volcano.sh/queue-name", Volcano},
		{"kai.scheduler/queue", KAI},
		{koordinatorQuotaPrefix + "name", Koordinator},
		// Volcano's Job gives this to all its pods, so a key that someone chose goes first.
		{"volcano.sh/queue-name", Volcano},
	}
)

// The keys that are passed on to plugins: add those of your own plugins here.
// Passing every key would make each pod of a gang a group of its own, because
// controllers label pods with their index.
var (
	// taskKeys apply to the pod that has them.
	taskKeys = []string{
		"volcano.sh/cooldown-time",
		"volcano.sh/preempt_stable_time",
		"volcano.sh/preempt-stable-time",
	}
	// jobKeys apply to the pod's whole gang.
	jobKeys = []string{
		"volcano.sh/resource-strategy-scoring-type",
		"volcano.sh/resource-strategy-weight",
		"kai.scheduler/expected-runtime",
		"kai.scheduler/requeue-delay",
		"kai.scheduler/requeue-not-before",
	}
)

const (
	volcanoRoleKey            = "volcano.sh/task-spec"
	volcanoPreemptibleKey     = "volcano.sh/preemptable"
	kaiRoleKey                = "kai.scheduler/subgroup-name"
	kaiPreemptibleKey         = "kai.scheduler/preemptibility"
	kaiPriorityKey            = "priorityClassName"
	kaiTopologyKey            = "kai.scheduler/topology"
	kaiRequiredKey            = "kai.scheduler/topology-required-placement"
	kaiPreferredKey           = "kai.scheduler/topology-preferred-placement"
	kaiFractionKey            = "gpu-fraction"
	kaiMemoryKey              = "gpu-memory"
	kaiDevicesKey             = "gpu-fraction-num-devices"
	koordinatorPreemptibleKey = koordinatorQuotaPrefix + "preemptible"
	koordinatorPeersKey       = "gang.scheduling.koordinator.sh/groups"

	// GPUGroupLabel names the GPU that KAI's binder has given a pod a share of.
	GPUGroupLabel = "runai-gpu-group"
)

var known = func() map[string]bool {
	set := map[string]bool{}
	for _, k := range slices.Concat(gangKeys, queueKeys) {
		set[k.key] = true
	}
	for _, key := range slices.Concat(minimumKeys, taskKeys, jobKeys, []string{
		volcanoRoleKey, volcanoPreemptibleKey, kaiRoleKey, kaiPreemptibleKey, kaiPriorityKey, kaiTopologyKey, kaiRequiredKey,
		kaiPreferredKey, kaiFractionKey, kaiMemoryKey, kaiDevicesKey, koordinatorPreemptibleKey, koordinatorPeersKey,
	}) {
		set[key] = true
	}
	return set
}()

// Known returns those of the labels or annotations that [Keys] reads, or nil.
func Known(all map[string]string) (kept map[string]string) {
	for key, value := range all {
		if known[key] {
			if kept == nil {
				kept = map[string]string{}
			}
			kept[key] = value
		}
	}
	return kept
}

// Keys are the labels and annotations of a pod, an owner, a PodGroup or a namespace.
type Keys struct{ Labels, Annotations map[string]string }

// KeysOf returns an object's keys.
func KeysOf(o metav1.Object) Keys { return Keys{o.GetLabels(), o.GetAnnotations()} }

// Get returns the value of a key, or "". A label beats an annotation, except where Volcano has it otherwise.
func (k Keys) Get(key string) string {
	first := k.Labels
	second := k.Annotations
	if key == volcanoPreemptibleKey {
		first, second = second, first
	}
	if value := strings.TrimSpace(first[key]); value != "" {
		return value
	}
	return strings.TrimSpace(second[key])
}

// A Ref names a gang or a queue. The zero Ref names none.
type Ref struct {
	Family Family
	Name   string
}

func (k Keys) ref(keys []familyKey) Ref {
	for _, f := range keys {
		if name := k.Get(f.key); name != "" {
			return Ref{f.family, name}
		}
	}
	return Ref{}
}

// Gang returns the gang that the keys name.
func (k Keys) Gang() Ref { return k.ref(gangKeys) }

// Queue returns the queue that the keys name.
func (k Keys) Queue() Ref { return k.ref(queueKeys) }

// Minimum returns the minimum that the keys state for a gang, or 0.
func (k Keys) Minimum() (int, error) {
	for _, key := range minimumKeys {
		if value := k.Get(key); value != "" {
			n, err := strconv.Atoi(value)
			if err != nil || n < 1 || n > berth.MaxTasks {
				return 0, fmt.Errorf("%s: %.64q is not a number from 1 to %d", key, value, berth.MaxTasks)
			}
			return n, nil
		}
	}
	return 0, nil
}

// Peers returns the gangs that must start together with this one, each as namespace/name.
func (k Keys) Peers() (peers []string, err error) {
	if text := k.Get(koordinatorPeersKey); text != "" && json.Unmarshal([]byte(text), &peers) != nil {
		return nil, fmt.Errorf("%s: %.64q is not a JSON list of gangs", koordinatorPeersKey, text)
	}
	return peers, nil
}

// PriorityClass returns the class that KAI's key names.
func (k Keys) PriorityClass() string { return k.Labels[kaiPriorityKey] }

// Topology returns what KAI's keys ask for.
func (k Keys) Topology() Topology {
	return kaiTopology{k.Get(kaiTopologyKey), k.Get(kaiRequiredKey), k.Get(kaiPreferredKey)}.read()
}

// A Protection is what some keys say about evicting a pod.
type Protection struct {
	Forbids bool
	// KAIDecided says that KAI's key has a value, so its rule for priorities does not apply.
	KAIDecided bool
	Warnings   []string
}

// Add takes in the keys of one more object. One that forbids is enough.
func (p *Protection) Add(k Keys) {
	p.add(volcanoPreemptibleKey, k.Get(volcanoPreemptibleKey))
	p.add(koordinatorPreemptibleKey, k.Get(koordinatorPreemptibleKey))
	p.AddKAI(k.Get(kaiPreemptibleKey))
}

// AddKAI takes in a value of KAI's key.
func (p *Protection) AddKAI(value string) {
	p.KAIDecided = p.KAIDecided || value != ""
	p.add(kaiPreemptibleKey, value)
}

func (p *Protection) add(key, value string) {
	switch strings.ToLower(value) {
	case "", "true", "t", "1", "preemptible":
	case "false", "f", "0", "non-preemptible":
		p.Forbids = true
	default:
		p.Forbids = true
		p.Warnings = append(p.Warnings, fmt.Sprintf("%s: %.64q is not true, false, preemptible or non-preemptible, so the pod is never evicted", key, value))
	}
}

// A Share is part of one GPU: thousandths of it, or MiB of its memory.
type Share struct{ Thousandths, MiB int64 }

// Share returns the part of a GPU that KAI's keys ask for, and of how many GPUs.
func (k Keys) Share() (s Share, gpus int, err error) {
	if text := k.Get(kaiFractionKey); text != "" {
		fraction, err := strconv.ParseFloat(text, 64)
		if valid := err == nil && fraction > 0 && fraction <= 1; !valid {
			return s, 0, fmt.Errorf("%s: %.64q is not a number above 0 and up to 1", kaiFractionKey, text)
		}
		s.Thousandths = max(int64(fraction*1000+0.999999), 1)
	} else if text := k.Get(kaiMemoryKey); text == "" {
		return s, 0, nil
	} else if s.MiB, err = strconv.ParseInt(text, 10, 32); err != nil || s.MiB < 1 {
		return Share{}, 0, fmt.Errorf("%s: %.64q is not a number of MiB above 0", kaiMemoryKey, text)
	}
	text := k.Get(kaiDevicesKey)
	if text == "" {
		return s, 1, nil
	}
	if gpus, err = strconv.Atoi(text); err != nil || gpus < 1 {
		return Share{}, 0, fmt.Errorf("%s: %.64q is not a number above 0", kaiDevicesKey, text)
	}
	return s, gpus, nil
}

// ForTask returns the keys that plugins read of a task, or nil.
func (k Keys) ForTask() map[string]string { return k.pick(taskKeys) }

// ForJob returns the keys that plugins read of a job, or nil.
func (k Keys) ForJob() map[string]string { return k.pick(jobKeys) }

func (k Keys) pick(keys []string) (picked map[string]string) {
	for _, key := range keys {
		if value := k.Get(key); value != "" {
			if picked == nil {
				picked = map[string]string{}
			}
			picked[key] = value
		}
	}
	return picked
}
