package config_test

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/multierr"
	"go.yaml.in/yaml/v3"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/config"
	"github.com/berth/berth/scheduler"
)

func withPlugins(entries string) string { return "tiers: [{plugins: [" + entries + "]}]" }

func withFit(arguments string) string {
	return withPlugins("{name: resource-strategy-fit, arguments: {" + arguments + "}}")
}

// warnings loads a file that must give a scheduler.
func warnings(t *testing.T, text string, opts ...config.Option) []string {
	t.Helper()
	cfg, err := config.Load([]byte(text), opts...)
	require.NoError(t, err)
	_, err = scheduler.New(cfg.Options()...)
	require.NoError(t, err)
	var lines []string
	for _, w := range cfg.Warnings {
		lines = append(lines, w.String())
	}
	return lines
}

// faults loads a file that must be refused.
func faults(t *testing.T, text string, opts ...config.Option) []string {
	t.Helper()
	cfg, err := config.Load([]byte(text), opts...)
	require.ErrorIs(t, err, berth.ErrInvalid)
	require.Nil(t, cfg)
	var lines []string
	for _, fault := range multierr.Errors(err) {
		lines = append(lines, fault.Error())
	}
	return lines
}

func assertEachContains(t *testing.T, got, want []string) {
	t.Helper()
	require.Len(t, got, len(want))
	for i := range want {
		assert.Contains(t, got[i], want[i])
	}
}

func TestWarnings(t *testing.T) {
	for text, want := range map[string][]string{
		"{}": nil,
		withPlugins("{name: drf, enablePreemptable: false}, {name: proportion}, {name: capacity}, {name: fragmentation, arguments: {weight: 0}}"): nil,
		withPlugins("{name: proportion, enableQueueOrder: false}, {name: drf, arguments: {a: 1}}"):                                                {"elasticquota does the work", `argument "a"`},
		"actions: ' Enqueue,ALLOCATE , backfill,'": nil,
		"actions: [allocate, 'requeue, preempt']":  nil,
		withPlugins("{name: priority}, {name: gang, enabledPreemptable: yes}, {name: predicates, arguments: }, {name: elasticquota}, {name: nominatednode}"): nil,

		withPlugins("{name: proportion, arguments: {history: 7d}}"): {`give it to the plugin "elasticquota"`},

		"actions: allocate, gangPreempt, shuffle": {`action "gangPreempt"`, `action "shuffle"`},
		"actions: reclaim, allocate":              {"before reclaim"},
		"actions: allocate, allocate":             {"again"},
		"actions: enqueue, backfill":              {"allocate is on"},
		"metrics: {type: prometheus}":             {"metrics"},
		"configurations: [{name: enqueue, arguments: {overcommit-factor: 2}}, {name: shuffle, arguments: {x: 1}}]": {"overcommit-factor", "shuffle"},

		withPlugins("{name: sla, arguments: {sla-waiting-time: 1h}}"):                       {`"sla", and ignores it with its arguments "sla-waiting-time"`},
		withPlugins("{name: gang, enablePreemptable: false}"):                               {"gang is always on"},
		withPlugins("{name: elasticquota, enableQueueOrder: false}"):                        {"elasticquota is always on"},
		withPlugins("{name: cdp, disableTaskOrder: true, EnabledClusterOrder: false}"):      {"disableTaskOrder", "EnabledClusterOrder"},
		withPlugins("{name: cdp}, {name: cooldown}"):                                        {"only this entry counts"},
		withPlugins("{name: predicates, enablePredicate: false}"):                           {"always hold"},
		withPlugins("{name: predicates, arguments: {predicate.NodeAffinityEnable: false}}"): {"always hold"},
		withPlugins("{name: predicates, arguments: {predicate.GPUSharingEnable: true}}"):    {"GPUSharingEnable"},
		withPlugins("{name: nodeorder, arguments: {podaffinity.weight: 0}}"):                {"nodeaffinity.weight, balancedresource.weight"},
		withPlugins("{name: binpack, arguments: {binpack.resources.gpu: 2}}"):               {"does not list"},

		withFit("sra: {resources: gpu}"):                                        {"sra is off"},
		withFit("sra: {enable: true, resources: a, resourceWeight: {b: 1}}"):    {`"b" has no effect`},
		withFit("proportional: {enable: true, resourceProportion: {a.cpu: 1}}"): {`"a.cpu" has no effect`, "lists no resources"},
	} {
		t.Run(text, func(t *testing.T) { assertEachContains(t, warnings(t, text), want) })
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"":                     "is empty",
		"# nothing":            "is empty",
		"allocate":             "want a mapping",
		"a: b\n  c: d":         "line 2",
		"tier: []":             `nearest valid one is "tiers"`,
		"tiers: 3":             "want a mapping",
		"tiers: []\ntiers: []": "already given on line 1",
		"{[a]: b}":             "want text as a key",
		"<<: 1":                "want a mapping",
		"{}\n---\n{}":          "several YAML documents",
		"actions: alocate":     `nearest valid one is "allocate"`,
		"actions: preempt":     "without allocate",
		"actions: ''":          "without allocate",
		"actions: {a: b}":      "want text",
		"kind: Pod":            "want ConfigMap",
		"kind: ConfigMap":      "volcano-scheduler.conf",
		"configurations: [{name: requeue, arguments: {allowEqualPriorty: true}}]":   `"allowEqualPriority"`,
		"configurations: [{name: requeue, arguments: {allowEqualPriority: maybe}}]": "true or false",
		"configurations: [{name: requeue}, {name: requeue}]":                        "twice",

		withPlugins("{name: ageing, arguments: {step: 1ms}}"):          "at least 1s",
		withPlugins("{name: elasticquota, arguments: {history: -1d}}"): "at least 0s",
		withPlugins("binpack"):                                                         "want a mapping",
		withPlugins("{}"):                                                              "needs a name",
		withPlugins("{name: binpak}"):                                                  `nearest valid one is "binpack"`,
		withPlugins("{name: gang, argument: {}}"):                                      `"arguments"`,
		withPlugins("{name: gang, arguments: {a: 1}}"):                                 "none is expected",
		withPlugins("{name: cdp, enablePreemptable: 0}"):                               "true or false",
		withPlugins("{name: cdp, enableNodeOrder: true, enabledNodeOrder: false}"):     "contradicts",
		withPlugins("{name: cdp, arguments: {default: soon}}"):                         `duration "soon"`,
		withPlugins("{name: cdp, arguments: {max: -1}}"):                               "at least 0s",
		withPlugins("{name: nominatednode, arguments: {timeout: 0}}"):                  "at least 1ns",
		withPlugins("{name: reservation, arguments: {backfillOrder: short}}"):          "not one of fifo, shortest",
		withPlugins("{name: binpack, arguments: {binpack.wieght: 1}}"):                 `"binpack.weight"`,
		withPlugins("{name: binpack, arguments: {binpack.weight: 'one'}}"):             `not "one"`,
		withPlugins("{name: binpack, arguments: {binpack.weight: -1}}"):                "from 0 to",
		withPlugins("{name: binpack, arguments: {binpack.weight: .nan}}"):              "from 0 to",
		withPlugins("{name: binpack, arguments: {binpack.weight: 1e1000000000}}"):      "from 0 to",
		withPlugins("{name: predicates, arguments: {predicate.ProportionalOn: true}}"): `"predicate.ProportionalEnable"`,

		withFit("resources: {cpu: {type: MostAlocated}}"):                           "not one of LeastAllocated, MostAllocated",
		withFit("resources: {'*': {}}"):                                             "one final *",
		withFit("resources: {'a*b': {}}"):                                           "one final *",
		withFit("resources: {'a**': {}}"):                                           "one final *",
		withFit("sra: {enabled: true}"):                                             `"enable"`,
		withFit("proportional: {resources: gpu, resourceProportion: {gpu.mem: 1}}"): `nearest valid one is "gpu.`,
	} {
		t.Run(text, func(t *testing.T) { assertEachContains(t, faults(t, text), []string{want}) })
	}
}

func TestAHintLeadsToSomethingThatWorks(t *testing.T) {
	for _, c := range [][2]string{
		{withPlugins("{name: sra}"), `"resource-strategy-fit", with the argument "sra"`},
		{withPlugins("{name: proportional}"), `"resource-strategy-fit", with the argument "proportional"`},
		{withPlugins("{name: ResourceFit}"), `"resource-strategy-fit", with the argument "resources"`},
		{withPlugins("{name: resourcefits}"), `is "(reservation|predicates)"$`},
		{withPlugins("{name: cpd}"), `is "cdp"$`},
		{withPlugins("{name: overcomit}"), `is "overcommit", which Berth lacks`},
		{"actions: allocate, evict", `is "(enqueue|preempt|reclaim)"$`},
		{"actions: allocate, shufle", `is "shuffle", which Berth lacks`},
		{withPlugins("{name: nodeorder, arguments: {spread.weight: 1}}"), `is "\w+requested.weight"$`},
		{withFit("sra.enable: true"), `"sra" is a mapping, so nest`},
		{withFit("resources.cpu.weight: 1"), `"resources" is a mapping, so nest`},
		{withFit("proportional: {resourceProportion.gpu.cpu: 1}"), `"resourceProportion" is a mapping, so nest`},
	} {
		assert.Regexp(t, c[1], strings.Join(faults(t, c[0]), "\n"))
	}
	assertEachContains(t, warnings(t, withPlugins("{name: sra}"), config.SkipUnknown()), []string{"resource-strategy-fit"})
}

const flawed = `actions: allocate, premept
tiers:
- plugins:
  - name: vendor-v2
  - name: cdp
    arguments:
      default: []
      maximum: 1h
`

func inConfigMap(text string) string {
	return "kind: ConfigMap\ndata:\n  other: x\n  volcano-scheduler.conf: |\n    " + strings.ReplaceAll(text, "\n", "\n    ") + "\n"
}

func TestEveryFaultHasItsLine(t *testing.T) {
	assertEachContains(t, faults(t, flawed), []string{"line 1: actions", "line 4: tiers", "line 7: cdp.default", "line 8: cdp"})
	assertEachContains(t, faults(t, inConfigMap(flawed)), []string{"line 5:", "line 8:", "line 11:", "line 12:"})
	assertEachContains(t, faults(t, inConfigMap("a: b\n  c: d")), []string{"line 6:"})
	assertEachContains(t, faults(t, flawed, config.SkipUnknown()), []string{"line 7:", "line 8:"})
	assertEachContains(t, faults(t, "kind: ConfigMap\ndata: {any: "+strconv.Quote(flawed)+"}", config.SkipUnknown()),
		[]string{"line 2 (line 7 of its text)", "line 2 (line 8 of its text)"})
}

func TestSkipUnknown(t *testing.T) {
	text := "actions: allocate, defrag\nconfigurations: [{name: init-params, arguments: {a: b}}]\n" + withPlugins("{name: npu_v6.0, version: 6}")
	assertEachContains(t, warnings(t, text, config.SkipUnknown()), []string{`line 1: the unknown action "defrag"`, "init-params", "npu_v6.0"})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "actions: allocate\ntiers:\n- plugins:\n  - name: sla\n"
	wide := func(order binary.AppendByteOrder) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + clean)) {
			data = order.AppendUint16(data, unit)
		}
		return string(data)
	}
	for _, text := range []string{
		clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), wide(binary.LittleEndian), wide(binary.BigEndian),
		"---\n" + clean + "---\n", inConfigMap(clean), "kind: Service\n---\n" + inConfigMap(clean),
		strings.ReplaceAll(inConfigMap(clean), "\n", "\r\n"), `{"tiers": [{"plugins": [{"name": "sla"}]}]}`,
		withPlugins("&d {name: cdp, arguments: {}}, {<<: *d, name: sla}"),
	} {
		assertEachContains(t, warnings(t, text), []string{`lacks the plugin "sla"`})
	}
}

func TestAnInstallManifestOfSeveralMiBLoads(t *testing.T) {
	crd := "kind: CustomResourceDefinition\nspec:\n  deep: " + strings.Repeat("[", 80) + strings.Repeat("]", 80) + "\n  properties:\n"
	for i := range 2000 {
		crd += fmt.Sprintf("    field%d:\n      description: Some words, as a schema has them.\n      type: string\n", i)
	}
	manifest := strings.Repeat(crd+"---\n", 25) + inConfigMap(withPlugins("{name: sla}"))
	require.Greater(t, len(manifest), 3<<20)
	assertEachContains(t, warnings(t, manifest), []string{fmt.Sprintf("line %d:", strings.Count(manifest, "\n"))})

	list := `{"kind": "List", "items": [{"kind": "ConfigMap", "data": {"a": "b"}}, {"kind": "ConfigMap", "data": {"volcano-scheduler.conf": "metrics: {}"}}]}`
	assertEachContains(t, warnings(t, list), []string{"metrics"})
}

// TestValuesThatCanMeanOneThing looks at where a task lands: packing prefers the small node, and spreading the large.
func TestValuesThatCanMeanOneThing(t *testing.T) {
	for text, want := range map[string]string{
		withFit(`resources: {cpu: {type: MostAllocated, weight: "2"}, memory: {weight: 1}}`):   "tight-cpu",
		withFit(`resources: {cpu: {type: MostAllocated, weight: "0.1"}, memory: {weight: 1}}`): "wide",
		withFit(`Resources: {cpu: {TYPE: most_allocated, Weight: ' 2 '}, memory: }`):           "tight-cpu",
		withPlugins(`{name: BinPack, enable_node_order: "true"}`):                              "tight-cpu",
		withPlugins(`{name: binpack, enableNodeOrder: "False"}, {name: nodeorder}`):            "wide",
	} {
		cfg, err := config.Load([]byte(text))
		require.NoError(t, err, text)
		s, err := scheduler.New(cfg.Options()...)
		require.NoError(t, err)
		require.NoError(t, s.SetNode(berth.Node{Name: "tight-cpu", Allocatable: berth.Resources{"cpu": 1, "memory": 2}}))
		require.NoError(t, s.SetNode(berth.Node{Name: "wide", Allocatable: berth.Resources{"cpu": 100, "memory": 100}}))
		require.NoError(t, s.SetJob(berth.Job{Name: "j", Groups: []berth.Group{{Count: 1, Request: berth.Resources{"cpu": 1, "memory": 1}}}}))
		assert.Equal(t, want, s.Schedule(time.Unix(1, 0)).Binds[0].Node, text)
	}
}

func TestEveryEscapeOfJSON(t *testing.T) {
	const text = `{"tiers": [{"plugins": [{"name": "sla", "arguments": {"a\/b \\/ \ud83d\ude00": 1}}]}]}`
	for _, text := range []string{text, "\ufeff" + text, inConfigMap(text)} {
		assertEachContains(t, warnings(t, text), []string{strconv.Quote("a/b \\/ \U0001F600")})
	}
}

func TestLimits(t *testing.T) {
	var bomb strings.Builder
	bomb.WriteString("a0: &a0 [x]\n")
	for i := range 30 {
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d,", i), 9))
	}
	for text, want := range map[string]string{
		strings.Repeat("#", config.MaxSize+1):               "larger than the limit",
		bomb.String():                                       "aliases expand",
		"tiers: [" + strings.Repeat("a,", 100_000) + "]":    "100000 values",
		strings.Repeat("- a\n", 1_000_001):                  "of the marks",
		"a: &a [*a]":                                        "its own anchor",
		strings.Repeat("[", 100) + strings.Repeat("]", 100): "64 levels",
		strings.Repeat("[", 500_000):                        "depth",
		"[&a " + strings.Repeat("x", 500_000) + strings.Repeat(", *a", 9) + "]": "bytes of text",
		"actions: " + strings.Repeat("a,", 2000):                                "1024 names",
	} {
		assertEachContains(t, faults(t, text), []string{want})
	}
}

func TestLoadNode(t *testing.T) {
	var outer struct{ Good, Bad, Absent, Null yaml.Node }
	require.NoError(t, yaml.Unmarshal([]byte("null:\ngood:\n  metrics: {}\nbad:\n  actions: x"), &outer))
	cfg, err := config.LoadNode(&outer.Good)
	require.NoError(t, err)
	assert.Equal(t, 3, cfg.Warnings[0].Line)
	_, err = config.LoadNode(&outer.Bad)
	require.ErrorContains(t, err, "line 5")
	for _, node := range []*yaml.Node{nil, &outer.Absent, &outer.Null} {
		cfg, err := config.LoadNode(node)
		require.NoError(t, err)
		assert.Equal(t, config.Default(), cfg)
	}
}

func TestVolcanosOwnFiles(t *testing.T) {
	dir := os.Getenv("BERTH_DATA")
	if dir == "" {
		t.Skip("BERTH_DATA is not set")
	}
	files, err := filepath.Glob(filepath.Join(dir, "configs", "*.yaml"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			t.Log(strings.Join(warnings(t, string(data), config.SkipUnknown()), "\n"))
		})
	}
}

// FuzzLoad holds that whatever loads gives a scheduler.
func FuzzLoad(f *testing.F) {
	f.Add(flawed)
	f.Add(inConfigMap(withPlugins("&d {name: cdp, arguments: {max: 1d}}, {<<: *d}, {name: nodeorder}, {name: reservation}")))
	f.Add(withFit("resources: {a*: {weight: 2}}, sra: {enable: true, resources: a}, proportional: {enable: true, resources: [a]}"))
	f.Fuzz(func(t *testing.T, text string) {
		cfg, err := config.Load([]byte(text), config.SkipUnknown())
		if err != nil {
			require.ErrorIs(t, err, berth.ErrInvalid)
			return
		}
		_, err = scheduler.New(cfg.Options()...)
		require.NoError(t, err)
	})
}
