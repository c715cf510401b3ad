package telemetry

import (
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// timerWindow is about how far back a timer's quantiles and maximum look.
const timerWindow = 2 * time.Minute

// timer is what Conductor's library makes of a duration: a summary, and a gauge of its recent maximum.
type timer struct {
	summary *prometheus.SummaryVec
	maximum *prometheus.Desc

	mu    sync.Mutex
	peaks map[string]*peak
}

// peak has the largest values of the latest half of a window, and of the half before it.
type peak struct {
	labels         []string
	half           int64
	latest, before float64
}

func newTimer(own prometheus.Labels, name, help string, labels ...string) *timer {
	return &timer{
		summary: prometheus.NewSummaryVec(prometheus.SummaryOpts{
			Name: name, Help: help, ConstLabels: own, MaxAge: timerWindow, AgeBuckets: 2, BufCap: 64,
			Objectives: map[float64]float64{.5: .02, .75: .02, .9: .01, .95: .005, .99: .001},
		}, labels),
		maximum: prometheus.NewDesc(name+"_max", "The recent maximum of "+name+".", labels, own),
		peaks:   map[string]*peak{},
	}
}

func (t *timer) observe(value float64, labels ...string) {
	t.summary.WithLabelValues(labels...).Observe(value)
	key := strings.Join(labels, "\x00")
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.peaks[key]
	if p == nil {
		p = &peak{labels: labels}
		t.peaks[key] = p
	}
	p.add(time.Now(), value)
}

// add returns the maximum as of now.
func (p *peak) add(now time.Time, value float64) float64 {
	switch half := now.UnixNano() / int64(timerWindow/2); {
	case half == p.half+1:
		p.half, p.before, p.latest = half, p.latest, 0
	case half != p.half:
		p.half, p.before, p.latest = half, 0, 0
	}
	p.latest = max(p.latest, value)
	return max(p.latest, p.before)
}

func (t *timer) collect(collected chan<- prometheus.Metric) {
	t.summary.Collect(collected)
	var maxima []prometheus.Metric
	t.mu.Lock()
	for _, p := range t.peaks {
		maxima = append(maxima, prometheus.MustNewConstMetric(t.maximum, prometheus.GaugeValue, p.add(time.Now(), 0), p.labels...))
	}
	t.mu.Unlock()
	for _, maximum := range maxima {
		collected <- maximum
	}
}
