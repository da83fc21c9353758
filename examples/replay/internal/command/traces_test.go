package command_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func trace(t *testing.T, name string) string {
	t.Helper()
	if os.Getenv("BERTH_DATA") == "" {
		t.Skip("BERTH_DATA does not name a folder with the public traces")
	}
	return filepath.Join(os.Getenv("BERTH_DATA"), "traces", name)
}

func TestTheOpenbTraceReplaysInTime(t *testing.T) {
	s := figures(t, "-nodes", trace(t, "openb_node_list_all_node.csv"), "-pods", trace(t, "openb_pod_list_default.csv"))
	assert.Equal(t, []int{1523, 8152, 8152}, []int{s.Nodes, s.Jobs, s.FinishedJobs})
}

func TestTheOpenbBurstExplainsItsIdleGPUs(t *testing.T) {
	_, stdout, _ := replay(t, "-nodes", trace(t, "openb_node_list_all_node.csv"), "-pods", trace(t, "openb_pod_list_default.csv"), "-burst", "-whole-gpus")
	assert.Contains(t, stdout, "307 of 6,212 GPUs are idle: 252 lack CPU beside them, and 55 memory.")
}

// The figures come from a separate simulator of EASY backfilling.
func TestBackfillingOnPublicLogs(t *testing.T) {
	for _, c := range []struct {
		log, order     string
		jobs           int
		wait, slowdown float64
	}{
		{"KTH-SP2-filtered.swf.gz", "fifo", 28481, 6834.6, 92.69},
		{"KTH-SP2-filtered.swf.gz", "shortest", 28481, 5903.7, 69.39},
		{"NASA-iPSC-1993-3.1-cln.swf.gz", "fifo", 18066, 8.08, 1.026},
	} {
		t.Run(c.log+"/"+c.order, func(t *testing.T) {
			easy := file(t, "easy.yaml", "actions: allocate\ntiers: [{plugins: [{name: reservation, arguments: {backfillOrder: "+c.order+"}}]}]")
			s := figures(t, "-swf", trace(t, c.log), "-config", easy)
			assert.Equal(t, c.jobs, s.FinishedJobs)
			assert.InEpsilon(t, c.wait, s.MeanWait, 0.02)
			assert.InEpsilon(t, c.slowdown, s.MeanSlowdown, 0.02)
		})
	}
}
