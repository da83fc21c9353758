package report_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/examples/replay/internal/builtin"
	"github.com/berth/berth/examples/replay/internal/report"
	"github.com/berth/berth/examples/replay/internal/summary"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/scenario"
)

const (
	markup   = `</script><img src=x onerror=console.log(1)><!--"'&amp;`
	evicting = "actions: allocate, reclaim, preempt\ntiers: [{plugins: [{name: cooldown}]}]"
	jobNames = ".jobs tbody th"
)

// write returns the path of the page for runs of w. Each is named by its configuration.
func write(t *testing.T, w *sim.Workload, configs ...string) string {
	t.Helper()
	var runs []*report.Recorder
	for i, text := range configs {
		c, err := config.Load([]byte(text))
		require.NoError(t, err)
		r := report.NewRecorder(w)
		result, err := sim.Run(t.Context(), w, c.Options, r.Options()...)
		require.NoError(t, err)
		_, name, _ := strings.Cut(text, "# ")
		r.End(summary.New(fmt.Sprint("c", i, name), w, result))
		runs = append(runs, r)
	}
	var page bytes.Buffer
	require.NoError(t, report.Write(&page, markup, w, runs))
	assert.Less(t, page.Len(), 5_000_000)
	path := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, os.WriteFile(path, page.Bytes(), 0o600))
	return path
}

func workload(t *testing.T, text string) *sim.Workload {
	t.Helper()
	s, err := scenario.Read("s", strings.NewReader(text))
	require.NoError(t, err)
	return s.Workload
}

// A guest borrows from 0s, gives way at 1h 48m, and runs again from 2h 18m.
const borrowing = `
nodes: [{name: n, copies: 2, resources: {gpu: 4}}]
quotas: [{name: guests, min: {gpu: 2}}, {name: owners, min: {gpu: 6}}]
jobs:
  - {name: guest, quota: guests, tasks: 2, resources: {gpu: 3}, runtime: 2h, annotations: {volcano.sh/cooldown-time: 6510s}}
  - {name: owner, quota: owners, priority: 1, at: 1h, resources: {gpu: 4}, runtime: 30m}
`

// numbered has jobs 0 to 1099. Each waits a second longer than the one before, and the last never arrives.
func numbered() *sim.Workload {
	w := &sim.Workload{Nodes: []berth.Node{{Name: "n", Allocatable: berth.Resources{"cpu": 1000}}}, Until: new(time.Hour)}
	for i := range 1100 {
		groups := []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 1000}}}
		w.Jobs = append(w.Jobs, sim.Job{Job: berth.Job{Name: strconv.Itoa(i), Groups: groups}, Runtime: time.Second})
	}
	w.Jobs[1099].At = 2 * time.Hour
	return w
}

func TestThePageInABrowser(t *testing.T) {
	b := startBrowser(t)
	for _, c := range []struct {
		name string
		test func(*testing.T, *browser)
	}{
		{"a row opens its job's story", aRowOpensItsStory},
		{"classes are marked better or worse", classesAreCompared},
		{"a burst explains its idle GPUs", aBurstExplainsIdleGPUs},
		{"failures, devices and topology show", failuresDevicesAndTopology},
		{"everything fits at any width", everythingFits},
		{"search finds the job, and order is natural", searchAndSort},
		{"a search survives leaving the page", searchSurvivesLeaving},
		{"a chart reads out its values", chartsReadOut},
		{"paging keeps the focus", pagingKeepsFocus},
		{"users' text stays text", textStaysText},
		{"a page with no jobs", noJobs},
		{"a large page leaves jobs out, and says so", largePage},
	} {
		t.Run(c.name, func(t *testing.T) {
			b.t, b.complaints = t, nil
			b.resize(1280)
			c.test(t, b)
			assert.Empty(t, b.complaints)
		})
	}
	b.t = t
	b.eval("console.error('noticed')")
	assert.NotEmpty(t, b.complaints, "the test can see the console")
}

func aRowOpensItsStory(t *testing.T, b *browser) {
	b.open(write(t, workload(t, borrowing), evicting))
	assert.Equal(t, "Longest wait 48m 30s", b.text(".tile:nth-child(2)"))
	b.click(`tr[data-job="guest"] .is-state`)
	assert.Regexp(t, `^0s Submitted\.\|0s 2 tasks started on n-0 and n-1\.\|`+
		`1h 48m 2 tasks evicted from n-0 and n-1 by reclaim for owner, with 3h 37m of work lost between them\. Open owner\|`+
		`1h 48m Waited 30m\. Only 1 of the 2 tasks that must start together fits, for lack of GPU\..*\|2h 18m 2 tasks started.*\|4h 18m Done`, b.text(".entries li"))
	b.click(".entries .job")
	assert.Equal(t, "owner", b.text("#story-title"))
	assert.Contains(t, b.text(".entries li.waited"), "It cannot evict guest by reclaim: it is in its cooldown until 1h 48m.")
	assert.NotRegexp(t, `1970|\[`, b.text("#story"))
	b.press("Escape")

	b.focus(`.jobs .job[data-job="guest"]`)
	b.press("Enter")
	assert.Equal(t, "guest", b.text("#story-title"))
	b.press("Enter")
	assert.Equal(t, "guest", b.eval("document.activeElement.dataset.job"), "closing gives the focus back")
}

func classesAreCompared(t *testing.T, b *browser) {
	b.open(write(t, workload(t, `
nodes: [{name: n, resources: {gpu: 40}}]
quotas: [{name: a}, {name: b}]
jobs:
  - {name: first, quota: a, priority: 1, resources: {gpu: 1}, runtime: 1h, annotations: {kai.scheduler/expected-runtime: 1h}}
  - {name: large, quota: a, priority: 1, at: 1, tasks: 40, resources: {gpu: 1}, runtime: 1h}
  - {name: small, quota: b, at: 2, resources: {gpu: 1}, runtime: 5h}`), "actions: allocate", "actions: allocate\ntiers: [{plugins: [{name: reservation}]}]"))
	assert.Equal(t, "By number of tasks|By number of GPUs|By quota|By priority", b.text("[data-of-figure] caption"))
	assert.Equal(t, "Up to 4 tasks 2 jobs 0s 59m 59s worse|Over 32 tasks 1 job 5h 59m 59s -80.0% better", b.text("[data-of-figure] .card:first-child tbody tr"))
	assert.Contains(t, b.text(".findings li"), "Over 32 tasks: mean wait goes from 5h to 59m 59s. better")
	b.focus("[data-state=figure]")
	b.press("ArrowDown")
	assert.Contains(t, b.text("[data-of-figure] .card:first-child tbody tr"), "2 jobs 0s 2h worse", "the longest wait")
	b.focus("#jobs select")
	b.press("ArrowDown")
	assert.Equal(t, "+2h|−4h|same", b.text(".is-change"))
}

func aBurstExplainsIdleGPUs(t *testing.T, b *browser) {
	b.open(write(t, workload(t, `
nodes: [{name: a, copies: 2, resources: {gpu: 4, cpu: 8, memory: 64Gi}}, {name: b, resources: {gpu: 4, cpu: 64, memory: 24Gi}}]
jobs: [{name: pod, copies: 12, resources: {gpu: 1, cpu: 4, memory: 8Gi}}]`), evicting))
	assert.Equal(t, "5 of 12 GPUs are idle: 4 lack CPU beside them, and 1 memory.", b.text(".idle h3"))
	assert.Contains(t, b.text(".groups li"), "5 jobs 1 GPU, 4 CPUs, 8 GiB such as pod-7 Too little CPU beside the free GPU Of the 3 nodes with 1 GPU free, 2 lack CPU and 1 lacks memory.")
	assert.Empty(t, b.each(".plot", "(e) => 'a chart'"), "no time passes")
	assert.Contains(t, b.text(".meter"), "GPUs in use 7|Capacity 12")
	assert.NotContains(t, b.text(".tiles"), "Longest wait")
	assert.True(t, strings.HasPrefix(b.text(".is-state"), "waiting|"))
}

func failuresDevicesAndTopology(t *testing.T, b *browser) {
	b.open(write(t, workload(t, `
until: 1h
nodes:
  - {name: a, resources: {gpu: 2}, devices: [gpu], labels: {rack: r1}}
  - {name: b, resources: {gpu: 2}, devices: [gpu], labels: {rack: r1}}
  - {name: broken, resources: {cpu: 2}, failBinds: true}
  - {name: sound, resources: {cpu: 4}}
jobs:
  - {name: gang, tasks: 2, resources: {gpu: 2}, topology: {required: rack}, crashAfter: 1m, maxRetries: 1, restartTogether: true}
  - {name: share, copies: 5, at: 10m, share: {gpu: 0.6}}
  - {name: unlucky, resources: {cpu: 2}}`), evicting))
	assert.Contains(t, b.text(".tile"), "Jobs failed 1")
	assert.Equal(t, "Tasks that failed to start, by node broken 1|Tasks that crashed, by node a 2 b 2", b.text("#losses .card"))
	assert.Equal(t, "On a share of one 4|On whole devices 4|Within one rack 2", b.text("#placement tbody tr"))
	assert.Equal(t, "1.6 of 4 GPUs are idle: 1.6 are in pieces too small for any waiting task.", b.text(".idle h3"))
	assert.Contains(t, b.text(".groups"), "1.6 GPUs are free, but at most 0.4 on one device")
	b.click(".findings .job[data-job=gang]")
	assert.Regexp(t, `2 tasks started on a \(GPU 0–1\) and b \(GPU 0–1\), in rack r1\.\|1m 2 tasks crashed on a and b.*\|2m Failed for good`, b.text(".entries li"))
	b.press("Escape")
	b.click("tr[data-job=unlucky]")
	assert.Regexp(t, `Failed to start on broken\..*Started on sound`, b.text(".entries li"))
}

func everythingFits(t *testing.T, b *browser) {
	const misfits = `(e) => {
		const box = e.getBoundingClientRect(), style = getComputedStyle(e);
		const small = e.innerText?.trim() && parseFloat(style.fontSize) < 12;
		const spills = e.matches(".card, td, th, dialog") && e.scrollWidth > e.clientWidth + 1;
		return box.left < 0 || box.right > document.documentElement.clientWidth || small || spills ? e.outerHTML.slice(0, 100) : "";
	}`
	w := builtin.Workload()
	w.Until, w.Jobs[1].Name = new(4*time.Hour), strings.Repeat("long", 60)
	for _, runs := range []int{1, 2, 4, 7} {
		configs := append([]string{builtin.Config + "# -" + strings.Repeat("long", 10)}, slices.Repeat([]string{evicting}, runs-1)...)
		b.open(write(t, w, configs...))
		for _, width := range []int{390, 1280} {
			b.resize(width)
			assert.Empty(t, strings.Trim(b.each("body *", misfits), "|"), "%d runs at %dpx", runs, width)
			b.search("longlong")
			b.click(jobNames)
			assert.Empty(t, strings.Trim(b.each("dialog, dialog *", misfits), "|"), "the story of %d runs at %dpx", runs, width)
			b.click("#close")
			b.search(" ")
		}
	}
	colours := strings.Split(b.each("#cluster figure:first-child .line", "(e) => getComputedStyle(e).stroke"), "|")
	slices.Sort(colours)
	assert.Len(t, slices.Compact(colours), 7)
	assert.Equal(t, "true", b.eval(`document.querySelector(".plot").clientWidth > 1000`))
}

func searchAndSort(t *testing.T, b *browser) {
	b.open(write(t, numbered(), evicting))
	assert.Regexp(t, `^1098\|1097\|`, b.text(jobNames), "the longest waits, and not the job that never arrived")
	b.click("[data-sort=wait]")
	assert.Regexp(t, `^0\|1\|`, b.text(jobNames))
	b.click("[data-sort=job]")
	assert.Regexp(t, `^0\|1\|2\|.*\|9\|10\|11\|`, b.text(jobNames))
	b.search("100")
	assert.Equal(t, "100", b.text(jobNames))
	b.click("#similar")
	assert.Regexp(t, `^100\|1000\|1001\|`, b.text(jobNames))
	b.search("NOT submitted")
	assert.Equal(t, "1099", b.text(jobNames))
	b.search("nothing-like-it")
	assert.Equal(t, "No job matches", b.text("#count"))
}

func searchSurvivesLeaving(t *testing.T, b *browser) {
	path := write(t, workload(t, borrowing), evicting)
	b.open(path)
	b.search("owner")
	b.click(`nav a[href="#jobs"]`)
	b.open(write(t, workload(t, borrowing), evicting))
	for _, comeBack := range []string{"history.back()", "location.reload()"} {
		b.navigate(func() { b.eval(comeBack) })
		assert.Equal(t, []string{"owner", "owner"}, []string{b.eval("search.value"), b.text(jobNames)}, comeBack)
	}
}

func chartsReadOut(t *testing.T, b *browser) {
	const guests = "#quotas figure:first-child "
	b.open(write(t, workload(t, borrowing), evicting))
	assert.Equal(t, "guests borrowed up to 4 GPUs, for 3h 49m in all", b.text(guests+"figcaption"))
	b.point(guests+".plot", 0.1)
	assert.Regexp(t, "^GPUs in use 6 Borrowed 4 Guarantee 2 Entitlement 6 At 0s$", b.text(guests+".readout"))
	b.focus(guests + ".plot")
	b.press("Home", "ArrowRight", "ArrowRight")
	assert.Regexp(t, "^GPUs in use 0 Borrowed 0 .* At 1h 48m$", b.text(guests+".readout"))
	b.press("End")
	assert.Contains(t, b.eval("document.activeElement.ariaValueText"), "At the end, 4h 18m")

	b.open(write(t, numbered(), evicting))
	b.point(".plot", 0.001)
	assert.Regexp(t, `^Waiting 1,09\d(\.\d)? Mean over 5.27s from 0s$`, b.text("#cluster figure:first-child .readout"))
}

func pagingKeepsFocus(t *testing.T, b *browser) {
	b.open(write(t, numbered(), evicting))
	b.search("10")
	b.click("#similar")
	b.focus("#next")
	b.press(slices.Repeat([]string{"Enter"}, 7)...)
	assert.Equal(t, "101 to 120 of 120", b.text("#count"))
	assert.Equal(t, "next true", b.eval("document.activeElement.id + ' ' + document.activeElement.ariaDisabled"))
	b.focus("[data-sort=job]")
	b.press("Enter")
	assert.Equal(t, "Job", b.eval("document.activeElement.textContent"))
}

func textStaysText(t *testing.T, b *browser) {
	job := func(name string, priority int) sim.Job {
		groups := []berth.Group{{Count: 1, Request: berth.Resources{markup: 2}}}
		return sim.Job{Job: berth.Job{Name: name, Quota: markup, Priority: priority, Groups: groups}, At: time.Duration(priority) * time.Minute, Runtime: sim.Forever}
	}
	b.open(write(t, &sim.Workload{
		Nodes:    []berth.Node{{Name: markup, Allocatable: berth.Resources{markup: 3}}},
		Quotas:   []berth.Quota{{Name: markup}},
		Jobs:     []sim.Job{job(markup, 0), job(markup+"2", 1)},
		Warnings: []string{markup},
	}, evicting+"\n# "+markup, evicting))
	for _, selector := range []string{"h1", ".tile small", ".idle", ".groups .job", "#cluster figcaption", "#quotas figcaption", jobNames, "#warnings"} {
		assert.Contains(t, b.text(selector), markup, selector)
	}
	b.click(".groups .job")
	assert.Contains(t, b.text(".entries"), "Evicted from "+markup+" by preempt for "+markup+"2")
	assert.Equal(t, "0", b.eval("document.images.length"))
}

func noJobs(t *testing.T, b *browser) {
	b.open(write(t, &sim.Workload{}, evicting, evicting))
	assert.Equal(t, "No job matches", b.text("#count"))
}

// largePage has jobs with random names, which do not compress.
func largePage(t *testing.T, b *browser) {
	random, w := rand.New(rand.NewPCG(1, 1)), &sim.Workload{}
	for i := range 30_000 {
		name := fmt.Sprintf("job-%d-", i)
		for range 15 {
			name += fmt.Sprintf("%x", random.Uint64())
		}
		w.Jobs = append(w.Jobs, sim.Job{Job: berth.Job{Name: name, Groups: []berth.Group{{Count: 1}}}})
	}
	b.open(write(t, w, "actions: allocate"))
	assert.Regexp(t, "jobs that waited least are left out. Only the 1,000 jobs", b.text("#jobs > .aside"))
	b.search("job-20000-")
	b.click(jobNames)
	assert.Contains(t, b.text("#story"), "-explain job-20000-")
}
