package words

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/berth/berth"
	"github.com/berth/berth/plugins/cooldown"
	"github.com/berth/berth/plugins/elasticquota"
	"github.com/berth/berth/plugins/proportional"
	"github.com/berth/berth/plugins/reservation"
	"github.com/berth/berth/scheduler"
	"github.com/berth/berth/scheduler/sim"
)

// A Why is an explanation in plain words.
type Why struct {
	// Cause is the main reason in a few words, the same for all jobs that have it.
	Cause string
	// Sentences has every reason, the main one first.
	Sentences []string
}

// Explain puts an explanation in plain words. If room is not empty, it takes the
// place of the sentence that counts the nodes which lack each resource.
func Explain(e scheduler.Explanation, room string) Why {
	if len(e.Reasons) == 0 {
		return Why{Cause: "It is about to start"}
	}
	why := Why{Cause: cause(e.Reasons)}
	say := func(text string) {
		if text != "" && !slices.Contains(why.Sentences, text) {
			why.Sentences = append(why.Sentences, text)
		}
	}
	for _, r := range slices.Concat(e.Reasons, e.Notes) {
		switch {
		case !aboutRoom(r):
			say(sentence(r))
		case room != "":
			say(room)
		default:
			say(roomSentence(e.Reasons))
			say(amounts(e.Reasons))
		}
	}
	return why
}

// amounts returns what the main lack of room has to say of how much is free, if anything.
func amounts(reasons []scheduler.Reason) string {
	for _, r := range reasons {
		if r.Code != scheduler.CodeInsufficient {
			continue
		}
		detail, ok := strings.CutPrefix(r.Message, "insufficient "+r.Resource+": ")
		switch {
		case !ok:
			return ""
		case strings.Contains(detail, Resource(r.Resource)):
			return Capital(detail) + "."
		}
		return "Of " + Resource(r.Resource) + ", " + detail + "."
	}
	return ""
}

var causes = map[string]string{
	scheduler.CodeLeaving:           "Its own tasks are still stopping",
	scheduler.CodeBackoff:           "Backing off after a failure",
	scheduler.CodeNominated:         "Others are leaving its room",
	scheduler.CodeClaimed:           "The room is held for another job",
	scheduler.CodeSelector:          "Too few nodes match its selector",
	scheduler.CodeTaint:             "Nodes are tainted",
	scheduler.CodeCordoned:          "Nodes are cordoned",
	scheduler.CodeGang:              "Only part of the gang fits",
	scheduler.CodeBudget:            "The search for victims gave up",
	elasticquota.CodeMax:            "Its quota is at its max",
	elasticquota.CodeBorrow:         "Its quota has had its share",
	elasticquota.CodeUnlent:         "Other quotas do not lend",
	elasticquota.CodeNoSurplus:      "Other quotas have nothing to give back",
	elasticquota.CodeNonPreemptible: "Its quota's guarantee is used up",
	cooldown.CodeHeld:               "The room is kept for a job that awaits a cooldown",
	cooldown.Name:                   "Jobs in its way are in their cooldown",
	reservation.Name:                "The room is reserved for an earlier job",
	proportional.Name:               "CPU and memory are kept for idle devices",
	scheduler.CodeSuspended:         "It is suspended",
	scheduler.CodeImpossible:        "It could never fit",
	scheduler.CodeEvictedInVain:     "It evicted in vain, and may not yet again",
	scheduler.CodeCircle:            "It may not evict those that took from it",
	elasticquota.CodeLongRun:        "Jobs in its way have run for long",
	scheduler.CodeTopology:          "No domain has room for the gang",
	scheduler.CodePatience:          "It holds out for a tighter domain",
	scheduler.CodeSpread:            "It would be spread unevenly",
	scheduler.CodeNear:              "No room is near the tasks that it needs",
	scheduler.CodeAvoid:             "The room is beside tasks that it avoids",
}

func cause(reasons []scheduler.Reason) string {
	r := reasons[0]
	// Where not even one task fits, topology is not what is in the way.
	if aboutDomain(r) && r.Used == 0 && len(reasons) > 1 && aboutRoom(reasons[1]) {
		r = reasons[1]
	}
	if r.Code == scheduler.CodeInsufficient && r.Resource != "" {
		return "Too little free " + Resource(r.Resource)
	}
	return cmp.Or(causes[r.Code], Capital(strings.ReplaceAll(r.Code, "-", " ")))
}

// aboutRoom reports whether a reason is part of the one sentence on lack of room.
func aboutRoom(r scheduler.Reason) bool {
	return r.Plugin == "" && (r.Code == scheduler.CodeGang || r.Code == scheduler.CodeInsufficient && r.Nodes > 0)
}

func aboutDomain(r scheduler.Reason) bool {
	return r.Nodes == 0 && (r.Code == scheduler.CodeTopology || r.Code == scheduler.CodePatience)
}

// roomSentence leaves the nodes uncounted once part of a gang fits, since the
// counts are of what is left after that part.
func roomSentence(reasons []scheduler.Reason) string {
	var gang scheduler.Reason
	var lacked, counts []string
	for _, r := range reasons {
		switch {
		case !aboutRoom(r):
		case r.Code == scheduler.CodeGang:
			gang = r
		default:
			lacked = append(lacked, Resource(r.Resource))
			counts = append(counts, Resource(r.Resource)+" on "+Counted(r.Nodes, "node"))
		}
	}
	if gang.Used > 0 {
		text := fmt.Sprintf("Only %s of the %s tasks that must start together %s",
			Count(int(gang.Used)), Count(int(gang.Requested)), Agree(int(gang.Used), "fits", "fit"))
		if lacked != nil {
			text += ", for lack of " + List(lacked)
		}
		return text + "."
	}
	if slices.ContainsFunc(reasons, aboutDomain) {
		return "The other tasks lack free " + List(lacked) + "."
	}
	text := "No node has room for it"
	if gang.Requested > 0 {
		text = "No node has room for even one of its " + Counted(int(gang.Requested), "task")
	}
	if counts != nil {
		text += ": there is too little free " + List(counts)
	}
	return text + "."
}

func sentence(r scheduler.Reason) string {
	if r.Code == scheduler.CodeNominated {
		return "Its room is held for it, and others have yet to leave it."
	}
	text := cmp.Or(r.Message, strings.ReplaceAll(r.Code, "-", " "))
	if r.Quota != "" {
		text = "in quota " + r.Quota + ", " + text
	}
	if r.Nodes > 0 {
		text = "on " + Counted(r.Nodes, "node") + ", " + text
	}
	switch {
	case r.Victim != "":
		text = fmt.Sprintf("it cannot evict %s by %s: %s", r.Victim, r.Action, text)
	case r.Action != "":
		text = fmt.Sprintf("it cannot %s: %s", r.Action, text)
	}
	if r.Plugin != "" && r.Resource != "" && r.Nodes == 0 {
		text += " (" + overLimit(r) + ")"
	}
	switch until := "until " + Moment(r.Until.Sub(sim.Clock(0))); {
	case r.Until.IsZero():
	case r.Code == scheduler.CodeBackoff: // its message ends with that of the failure
		text = until + ", " + text
	default:
		text += " " + until
	}
	return Capital(text) + "."
}

// overLimit gives the numbers of a limit that a job would pass, with a share as its fraction.
func overLimit(r scheduler.Reason) string {
	requested, used, limit := float64(r.Requested), float64(r.Used), float64(r.Limit)
	if t := r.Thousandths; t != (scheduler.Thousandths{}) {
		requested = float64(t.Requested) / berth.WholeDevice
		used = float64(t.Used) / berth.WholeDevice
		limit = float64(t.Limit) / berth.WholeDevice
	}
	asks := "it asks for " + Amount(r.Resource, requested)
	if used == 0 {
		return fmt.Sprintf("%s, and the limit is %s", asks, Number(r.Resource, limit))
	}
	return fmt.Sprintf("%s, with %s of %s in use", asks, Number(r.Resource, used), Number(r.Resource, limit))
}
