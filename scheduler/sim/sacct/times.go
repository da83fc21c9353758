package sacct

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/berth/berth/scheduler/sim"
	"github.com/berth/berth/scheduler/sim/internal/input"
)

// timeLayouts has sacct's own first, and then those of spreadsheets and of
// SLURM_TIME_FORMAT in which a day cannot be taken for a month.
var timeLayouts = func() (layouts []string) {
	for _, date := range []string{"2006-1-2T", "2006-1-2 ", "2006/1/2 ", "2.1.2006 ", "2 Jan 2006 ", "2-Jan-2006 ", "Jan 2, 2006 "} {
		for _, clock := range []string{"15:04:05", "15:04:05Z07:00", "15:04:05Z0700", "15:04", "3:04:05 PM", "3:04 PM"} {
			layouts = append(layouts, date+clock)
		}
	}
	return layouts
}()

// maxEpoch is the year 5138. A larger number counts something finer than seconds.
const maxEpoch = 1e11

// time returns the zero time for one that is not set.
func (l *reader) time(column string) time.Time {
	text := l.Optional(column)
	if !l.Reaches(column) {
		l.Addf(l.Line, column, "the row ends before this column")
	}
	if text == "" || strings.EqualFold(text, "Unknown") || strings.EqualFold(text, "None") {
		return time.Time{}
	}
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil && seconds >= 0 && seconds < maxEpoch {
		return time.Unix(seconds, 0).UTC()
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, strings.ToUpper(text)); err == nil {
			return t
		}
	}
	l.Addf(l.Line, column, "%s is neither a time such as 2026-01-31T15:04:05 nor seconds since 1970: run sacct with SLURM_TIME_FORMAT=%%s", input.Quote(text))
	return time.Time{}
}

// runtime allows for the hour that a Sunday night has twice when summer time ends.
// Times have no zone, so only a job that seems to end before its start shows that.
func (l *reader) runtime(start, end time.Time) time.Duration {
	runtime := end.Sub(start)
	repeatedHour := start.Weekday() == time.Sunday && start.Hour() >= 1 && start.Hour() <= 3
	switch {
	case runtime < 0 && repeatedHour && end.Truncate(time.Hour).Equal(start.Truncate(time.Hour)):
		l.clockChanged++
		return runtime + time.Hour
	case runtime < 0:
		l.Addf(l.Line, "End", "%s is before the Start", input.Quote(l.Cell("End")))
	case runtime > sim.MaxTime:
		l.Addf(l.Line, "End", "the job runs for longer than the limit of 100 years")
	}
	return runtime
}

// timeLimit returns 0 for a job that has none.
func (l *reader) timeLimit() time.Duration {
	column := l.either("Timelimit", "TimelimitRaw")
	text := l.Optional(column)
	if slices.Contains([]string{"", "UNLIMITED", "PARTITION_LIMIT", "INVALID"}, strings.ToUpper(text)) {
		return 0
	}
	if column == "TimelimitRaw" {
		minutes, _ := l.Whole(column, 0, int64(sim.MaxTime/time.Minute))
		return time.Duration(minutes) * time.Minute
	}
	limit, err := parseLength(text)
	l.Check(column, err)
	return limit
}

var length = regexp.MustCompile(`^(?:(?:(\d{1,5})-)?(\d{1,6}):)?(\d{1,2}):(\d{2})$`)

// parseLength reads D-HH:MM:SS, HH:MM:SS or MM:SS.
func parseLength(text string) (time.Duration, error) {
	parts := length.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%s is not a length of time such as 1-12:00:00 or 00:30:00", input.Quote(text))
	}
	var seconds int64
	for i, unit := range []int64{86400, 3600, 60, 1} {
		n, _ := strconv.ParseInt("0"+parts[i+1], 10, 64) // the pattern lets only digits through
		seconds += n * unit
	}
	if seconds > int64(sim.MaxTime/time.Second) {
		return 0, fmt.Errorf("%s is beyond the limit of 100 years", text)
	}
	return time.Duration(seconds) * time.Second, nil
}
