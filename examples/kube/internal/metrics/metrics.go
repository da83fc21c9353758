// Package metrics offers the scheduler's counters and the host's own to Prometheus.
package metrics

import (
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/berth/berth/scheduler"
)

// Metrics are those of one process.
type Metrics struct {
	registry *prometheus.Registry
	leading  prometheus.Gauge
	steps    *prometheus.HistogramVec
	// scheduler is nil on a standby.
	scheduler atomic.Pointer[scheduler.Scheduler]
}

// New returns metrics that show a standby.
func New() *Metrics {
	m := &Metrics{
		registry: prometheus.NewRegistry(),
		leading:  prometheus.NewGauge(prometheus.GaugeOpts{Name: "berth_leading", Help: "1 if this replica is scheduling."}),
		steps: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "berth_step_seconds", Help: "Time taken by each kind of step.", Buckets: prometheus.ExponentialBuckets(1e-5, 10, 7),
		}, []string{"step"}),
	}
	m.registry.MustRegister(m, m.leading, m.steps, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// Lead shows that this process now schedules, with this scheduler.
func (m *Metrics) Lead(s *scheduler.Scheduler) {
	m.scheduler.Store(s)
	m.leading.Set(1)
}

// Time starts to time a step, and returns the function that ends it.
func (m *Metrics) Time(step string) func() {
	timer := prometheus.NewTimer(m.steps.WithLabelValues(step))
	return func() { timer.ObserveDuration() }
}

// Describe describes nothing, since plugins may add counters at any time.
func (m *Metrics) Describe(chan<- *prometheus.Desc) {}

// Collect reads the scheduler's counters.
func (m *Metrics) Collect(out chan<- prometheus.Metric) {
	s := m.scheduler.Load()
	if s == nil {
		return
	}
	for _, metric := range s.Metrics() {
		kind := prometheus.CounterValue
		if metric.Gauge {
			kind = prometheus.GaugeValue
		}
		desc := prometheus.NewDesc("berth_"+metric.Name, "See Scheduler.Metrics in Berth.", nil, metric.Labels)
		sample, err := prometheus.NewConstMetric(desc, kind, float64(metric.Value))
		if err != nil {
			sample = prometheus.NewInvalidMetric(desc, err)
		}
		out <- sample
	}
}
