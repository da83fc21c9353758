// Package events writes Kubernetes events. Unlike client-go's recorder, it drops
// none that says why a pod waits or was evicted, however many there are.
package events

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	typedcorev1 "k8s.io/client-go/kubernetes/typed/core/v1"
)

const (
	writers        = 4
	requestTimeout = 10 * time.Second
	retryDelay     = time.Second
	// A routine event waits while the host is busy, which it asks each busyPoll, but no longer than maxDelay.
	busyPoll = 100 * time.Millisecond
	maxDelay = time.Minute
	// maxRoutine bounds the routine events that wait. Only these are ever dropped.
	maxRoutine = 100_000
	// drainTimeout is how long a process that stops goes on writing.
	drainTimeout = 3 * time.Second
)

// An Event is something to say about a pod.
type Event struct {
	namespace, pod        string
	uid                   types.UID
	kind, reason, message string
	at                    time.Time
}

// Normal returns an event of that type.
func Normal(pod *corev1.Pod, reason, message string) Event {
	return Event{pod.Namespace, pod.Name, pod.UID, corev1.EventTypeNormal, reason, message, time.Now()}
}

// Warning returns an event of that type.
func Warning(pod *corev1.Pod, reason, message string) Event {
	return Event{pod.Namespace, pod.Name, pod.UID, corev1.EventTypeWarning, reason, message, time.Now()}
}

// A Recorder writes events. It is safe for concurrent use.
type Recorder struct {
	client    typedcorev1.EventsGetter
	component string
	busy      func() bool
	log       *slog.Logger
	added     chan struct{}

	mu              sync.Mutex
	urgent, routine []Event
}

// NewRecorder returns a recorder whose events come from this component. busy must not block.
func NewRecorder(client typedcorev1.EventsGetter, component string, busy func() bool, log *slog.Logger) *Recorder {
	return &Recorder{client: client, component: component, busy: busy, log: log, added: make(chan struct{}, writers)}
}

// Write writes an event before it returns, or else leaves it to [Recorder.Run].
func (r *Recorder) Write(ctx context.Context, e Event) {
	if !r.try(ctx, e) {
		r.Add(e)
	}
}

// Add leaves an event to [Recorder.Run], which tries until the server takes or refuses it.
func (r *Recorder) Add(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.urgent = append(r.urgent, e)
	r.wake()
}

// AddRoutine is Add for an event that can wait until the host is not busy.
// The server works as hard for the event of a bind as for the bind.
func (r *Recorder) AddRoutine(e Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.routine) < maxRoutine {
		r.routine = append(r.routine, e)
		r.wake()
	}
}

func (r *Recorder) wake() {
	select {
	case r.added <- struct{}{}:
	default:
	}
}

// Run writes events until ctx ends, and then for a little longer if any are left.
func (r *Recorder) Run(ctx context.Context) {
	draining, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTimeout, cancel) })()
	var running sync.WaitGroup
	for range writers {
		running.Go(func() { r.work(ctx, draining) })
	}
	running.Wait()
}

func (r *Recorder) work(ctx, draining context.Context) {
	for draining.Err() == nil {
		stopping := ctx.Err() != nil
		switch e, wait, ok := r.next(stopping); {
		case ok && wait > 0:
			sleep(ctx, wait)
		case ok:
			for !r.try(draining, e) && draining.Err() == nil {
				sleep(draining, retryDelay)
			}
		case stopping:
			return
		default:
			select {
			case <-r.added:
			case <-ctx.Done():
			}
		}
	}
}

// next takes an event, or says how long to wait for one that is not due. It is false if there is none.
func (r *Recorder) next(hurry bool) (e Event, wait time.Duration, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case len(r.urgent) > 0:
		e = r.urgent[0]
		r.urgent = r.urgent[1:]
	case len(r.routine) == 0:
		return e, 0, false
	case !hurry && r.busy() && time.Since(r.routine[0].at) < maxDelay:
		return e, busyPoll, true
	default:
		e = r.routine[0]
		r.routine = r.routine[1:]
	}
	return e, 0, true
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// try reports whether the event is settled: written, or refused for good.
func (r *Recorder) try(ctx context.Context, e Event) bool {
	err := r.send(ctx, e)
	if err == nil {
		return true
	}
	var status apierrors.APIStatus
	final := errors.As(err, &status) && status.Status().Code < http.StatusInternalServerError &&
		!apierrors.IsTooManyRequests(err) && !apierrors.IsUnauthorized(err)
	if ctx.Err() == nil && !apierrors.IsNotFound(err) && !apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
		r.log.Error("cannot write an event", "pod", e.namespace+"/"+e.pod, "reason", e.reason, "error", err)
	}
	return final
}

// send names an event by what it says. So one that is said again, by this leader or the next, only gets a later time.
func (r *Recorder) send(ctx context.Context, e Event) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	sum := sha256.Sum256([]byte(string(e.uid) + e.reason + e.message))
	name := fmt.Sprintf("%s.%x", strings.TrimRight(e.pod[:min(len(e.pod), 200)], ".-"), sum[:8])
	at := metav1.NewTime(e.at)
	client := r.client.Events(e.namespace)
	_, err := client.Create(ctx, &corev1.Event{
		ObjectMeta:     metav1.ObjectMeta{Namespace: e.namespace, Name: name},
		InvolvedObject: corev1.ObjectReference{APIVersion: "v1", Kind: "Pod", Namespace: e.namespace, Name: e.pod, UID: e.uid},
		Type:           e.kind, Reason: e.reason, Message: e.message,
		Source: corev1.EventSource{Component: r.component}, ReportingController: r.component,
		FirstTimestamp: at, LastTimestamp: at, Count: 1,
	}, metav1.CreateOptions{})
	if !apierrors.IsAlreadyExists(err) {
		return err
	}
	patch, err := json.Marshal(map[string]metav1.Time{"lastTimestamp": at})
	if err == nil {
		_, err = client.Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{})
	}
	return err
}
