package main

// withHistory is the default policies that bear on the month, with a history of a week.
const withHistory = `tiers: [{plugins: [{name: elasticquota, arguments: {history: 7d}}, {name: binpack, arguments: {binpack.resources: nvidia.com/gpu}}]}]`

// A teamsWaits is what one replay of the pooled month meant for each team. The empty name stands for all.
type teamsWaits struct {
	jobs, seconds, gpuHours map[string]float64
	lost                    float64
}

func waitsOf(m *month, configuration string) teamsWaits {
	w := m.workload(pooled)
	r := replay(w, configuration)
	usage := r.Usage[gpu]
	waits := teamsWaits{map[string]float64{}, map[string]float64{}, map[string]float64{}, usage.Lost / (usage.Held - usage.Lost)}
	for i, job := range w.Jobs {
		for _, team := range []string{job.Quota, ""} {
			waits.jobs[team]++
			waits.seconds[team] += r.Jobs[i].Queued.Seconds()
			for _, g := range job.Groups {
				waits.gpuHours[team] += job.Runtime.Hours() * float64(g.Count) * float64(g.Request[gpu])
			}
		}
	}
	return waits
}
