package quotafile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
)

const sampleQuotas = `quotas:
  - name: team
    parent: org
    min: {cpu: 1.5, memory: 1Gi}
    max: {nvidia.com/gpu: "4"}
    weight: {cpu: 2}
    lend: false
  - name: org
    weight: 3
    priority: 1
`

func TestQuotaFileAsPeopleSaveIt(t *testing.T) {
	want := []berth.Quota{
		{Name: "org", Weight: new(int64(3)), Priority: 1},
		{Name: "team", Parent: "org", Min: berth.Resources{"cpu": 1500, "memory": 1 << 30}, Max: berth.Resources{"nvidia.com/gpu": 4}, Weights: berth.Resources{"cpu": 2000}, NoLend: true},
	}
	for name, text := range map[string]string{
		"clean":         sampleQuotas,
		"Windows":       "\ufeff" + strings.ReplaceAll(sampleQuotas, "\n", "\r\n"),
		"markers":       "# Our quotas\n---\n" + sampleQuotas + "---\n",
		"empty entry":   sampleQuotas + "  -\n",
		"quoted weight": strings.Replace(sampleQuotas, "weight: 3", `weight: "3"`, 1),
	} {
		got, err := parseQuotas([]byte(text))
		assert.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestBadQuotaFileSaysWhy(t *testing.T) {
	for text, want := range map[string]string{
		"":                                                     `write "quotas: []"`,
		"quotas: []\n---\nquotas: []":                          "more than one document",
		"quotas:\n- name: a\n  limit: {}":                      "line 3: field limit not found",
		"quotas:\n- name: a\n  max: {cpu: lots}":               `line 3: resource "cpu"`,
		"quotas: [{name: a, max: {cpu: }}]":                    `resource "cpu"`,
		"quotas: [{name: a, max: {CPU: 1}}]":                   "want cpu, memory",
		"quotas: [{name: a, weight: 1.5}]":                     `line 1: weight "1.5"`,
		"quotas: [{name: a}, {name: a}]":                       "listed twice",
		"quotas: [{name: a, parent: b}]":                       `parent "b" is not listed`,
		"quotas: [{max: {cpu: 1}}]":                            "must not be empty",
		"quotas: [{name: a, min: {cpu: 2}, max: {cpu: 1}}]":    "above max",
		"quotas: [{name: a, parent: b}, {name: b, parent: a}]": "its own ancestor",
		strings.Repeat("#", maxFileSize+1):                     "larger than",
	} {
		_, err := parseQuotas([]byte(text))
		require.ErrorContains(t, err, want)
	}
}
