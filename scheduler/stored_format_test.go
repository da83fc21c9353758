package scheduler_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/berth/berth"
	"github.com/berth/berth/scheduler"
)

// secondGolden is in version 2 of the format. It never changes either.
const secondGolden = "testdata/stored-v2.json"

func readSecondGolden(t *testing.T) (stored scheduler.Stored, data []byte) {
	t.Helper()
	data, err := os.ReadFile(secondGolden)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &stored))
	return stored, data
}

func TestTheSecondFormatOpensWhole(t *testing.T) {
	stored, data := readSecondGolden(t)
	written, err := json.Marshal(stored)
	require.NoError(t, err)
	require.JSONEq(t, string(data), string(written))

	var state string
	h := newHost(t, keeper(&state), scheduler.WithStored(stored))
	require.Equal(t, "three licences", state)
	whole, err := stored.Whole()
	require.NoError(t, err)
	for _, want := range whole {
		got := h.status(want.Job)
		if want.Suspended || want.Failed {
			got.Suspended, got.Failed, got.Checksum = want.Suspended, want.Failed, want.Checksum
		}
		require.Equal(t, want, got)
	}
}

func TestWhatTheFirstReleaseStoredGoesOn(t *testing.T) {
	stored, _ := readGolden(t)
	h := newHost(t, keeper(new("")), scheduler.WithStored(stored))
	h.now, h.stored = epoch.Add(10*time.Minute), stored
	h.describe()
	h.submit(job("urgent", 9, 1, 1), job("second", 9, 1, 2))
	require.NoError(t, h.SetTask(berth.Task{ID: "foreign", Node: "n", Request: gpus(2)}))

	plan := h.cycle()
	require.NoError(t, h.Verify())
	require.Equal(t, []string{"removed-0:remove", "victim-0:preempt"}, actions(plan), "what was never stopped is stopped now")
	require.EqualValues(t, 31, plan.Evictions[1].Attempt)
	require.Empty(t, plan.Binds)
	for name, status := range h.stored.Statuses {
		require.Equal(t, scheduler.FormatVersion, status.Version, name)
	}

	h.report(plan.Evictions[0].Report(scheduler.Exited), plan.Evictions[1].Report(scheduler.Exited))
	require.Equal(t, []string{"second-0@n"}, placed(h.cycle())[:1], "its claim is met")
	require.Contains(t, placed(h.after(time.Second)), "urgent-0@n", "its backoff ends when it would have")
	require.Equal(t, epoch, h.status("guarded").StartedAt)
}

func TestEveryBitFlipThatChangesAStatusIsRefused(t *testing.T) {
	stored, _ := readSecondGolden(t)
	for name, status := range stored.Statuses {
		if status.PartOf != "" {
			continue
		}
		data, err := json.Marshal(status)
		require.NoError(t, err)
		for bit := range 8 * len(data) {
			damaged := slices.Clone(data)
			damaged[bit/8] ^= 1 << (bit % 8)
			if got, err := scheduler.ParseStatus(damaged); err == nil {
				again, _ := json.Marshal(got)
				require.Equal(t, string(data), string(again), "bit %d of %s", bit, name)
			}
		}
	}
}

func TestTheChecksumSurvivesAStoreThatRewritesJSON(t *testing.T) {
	stored, _ := readSecondGolden(t)
	for _, status := range stored.Statuses {
		data, err := json.Marshal(status)
		require.NoError(t, err)
		var generic map[string]any
		require.NoError(t, json.Unmarshal(data, &generic))
		data, err = json.MarshalIndent(generic, "", "\t")
		require.NoError(t, err)
		_, err = scheduler.ParseStatus(bytes.ReplaceAll(data, []byte(`Z"`), []byte(`+00:00"`)))
		require.NoError(t, err)
	}
}

// eachChange changes each field below v in turn, however deep, calls check, and changes it back.
func eachChange(path string, v reflect.Value, check func(path string)) {
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	defer v.Set(old)
	switch value := v.Addr().Interface().(type) {
	case *time.Time:
		*value = value.Add(1)
	case *string, *scheduler.TaskPhase, *scheduler.Action, *berth.Operator:
		v.SetString(v.String() + "x")
	case *bool:
		*value = !*value
	default:
		changeComposite(path, v, check)
		return
	}
	check(path)
}

func changeComposite(path string, v reflect.Value, check func(path string)) {
	switch {
	case v.CanInt():
		v.SetInt(v.Int() + 1)
		check(path)
	case v.CanUint():
		v.SetUint(v.Uint() + 1)
		check(path)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			eachChange(path+"."+v.Type().Field(i).Name, v.Field(i), check)
		}
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		check(path)
		eachChange(path, v.Elem(), check)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		check(path)
		eachChange(path, v.Index(0), check)
	default:
		v.Set(reflect.MakeMap(v.Type()))
		item := reflect.New(v.Type().Elem()).Elem()
		put := func(path string) {
			v.SetMapIndex(reflect.ValueOf("key"), item)
			check(path)
		}
		put(path)
		eachChange(path, item, put)
	}
}

func TestTheChecksumCoversEveryField(t *testing.T) {
	var status scheduler.Status
	seen := map[uint32]string{scheduler.ChecksumOf(status): "none"}
	eachChange("Status", reflect.ValueOf(&status).Elem(), func(path string) {
		sum := scheduler.ChecksumOf(status)
		if path != "Status.Checksum" {
			require.NotContains(t, seen, sum, path)
		}
		seen[sum] = path
	})
	require.Greater(t, len(seen), 100)
}

func storedTasks(plan scheduler.Plan) (tasks int) {
	for _, status := range plan.Statuses {
		tasks += len(status.Tasks)
	}
	return tasks
}

func TestAReportOnOneTaskStoresOnlyAFewOfALargeGang(t *testing.T) {
	h := newHost(t)
	h.node("n", 2000)
	h.submit(job("gang", 0, 2000, 1))
	binds := h.start().Binds
	require.Equal(t, 2000, storedTasks(h.cycle()))
	for _, b := range binds[:100] {
		h.report(b.Report(scheduler.Finished))
		require.Less(t, storedTasks(h.cycle()), 64)
	}

	want := h.status("gang")
	whole, err := h.stored.Whole()
	require.NoError(t, err)
	require.Equal(t, []scheduler.Status{want}, whole)

	h = h.restarted(scheduler.WithWholeStatuses())
	h.node("n", 2000)
	h.submit(job("gang", 0, 2000, 1))
	require.Empty(t, h.cycle().Binds)
	require.Equal(t, map[string]scheduler.Status{"gang": want}, h.stored.Statuses)
}

func TestPartsThatDoNotMatchTheirStatus(t *testing.T) {
	h := newHost(t)
	h.node("n", 300)
	h.submit(job("gang", 0, 300, 1))
	h.cycle()
	part := fmt.Sprint("gang", berth.PartMark, "3-of-16")

	lacking := roundTrip(t, h.stored)
	delete(lacking.Statuses, part)
	_, err := scheduler.New(scheduler.WithStored(lacking))
	require.ErrorIs(t, err, berth.ErrInvalid)
	require.ErrorContains(t, err, part)

	delete(h.stored.Statuses, "gang")
	strays := slices.Collect(maps.Keys(h.stored.Statuses))
	require.ElementsMatch(t, strays, h.restarted().cycle().Removed, "a host that stopped halfway left them")
	require.ErrorIs(t, h.SetJob(job(part, 0, 1, 1)), berth.ErrInvalid)
}
