package store

import (
	"encoding/binary"
	"slices"

	"github.com/berth/berth"
)

// maxLabelsRead is where telling nodes apart by all their labels costs less than by a list.
const maxLabelsRead = 16

// labelsRead are the node labels that a selector or a cached hook has looked at. Nodes
// that differ only in other labels, such as their host names, are the same to those.
//
// Invariant: it only grows. One more key than maxLabelsRead stands for every label.
type labelsRead struct{ keys []string }

func (l *labelsRead) note(key string) {
	if l != nil && len(l.keys) <= maxLabelsRead && !slices.Contains(l.keys, key) {
		l.keys = append(l.keys, key)
	}
}

func (l *labelsRead) noteAll(list []berth.Requirement) {
	for i := range list {
		l.note(list[i].Key)
	}
}

func (l *labelsRead) noteFilter(f *NodeFilter) {
	l.noteAll(f.Selector)
	for _, term := range f.Terms {
		l.noteAll(term)
	}
	for _, p := range f.Preferences {
		l.noteAll(p.Requirements)
	}
}

// NoteLabelsOf records that nodes are told apart by the labels that a shape looks at.
func (s *Store) NoteLabelsOf(shape *Shape) { s.labelsRead.noteFilter(&shape.NodeFilter) }

// LabelsRead returns a number that grows whenever [Kind.AppendLikeness] tells more nodes apart.
func (s *Store) LabelsRead() int { return len(s.labelsRead.keys) }

// AppendLikeness appends a key that is the same for kinds that differ only in labels that have not been read.
func (k *Kind) AppendLikeness(key []byte) []byte {
	if len(k.labelsRead.keys) > maxLabelsRead {
		return append(key, k.key...)
	}
	key = append(key, k.key[:len(k.key)-len(k.packedLabels)]...)
	for _, label := range k.labelsRead.keys {
		value, ok := k.Labels[label]
		key = appendText(appendFlag(key, ok), value)
	}
	return key
}

// Labels returns the node's labels to a cached hook, which may look at only the one of that key.
func (s State) Labels(key string) map[string]string {
	s.Kind().labelsRead.note(key)
	return s.Kind().Labels
}

// Suits is [Kind.Suits] for a cached hook.
func (s State) Suits(shape *Shape) bool {
	if shape.selective {
		s.Kind().labelsRead.noteFilter(&shape.NodeFilter)
	}
	return s.Kind().Suits(shape)
}

// packedLabels are a kind's labels as its key has them. That is one piece of memory,
// which is several times quicker than a map to read from each of many kinds in turn.
type packedLabels string

func (p packedLabels) get(key string) labelValue {
	for rest := string(p); rest != ""; {
		var name, value string
		name, rest = cutText(rest)
		value, rest = cutText(rest)
		if name == key {
			return labelValue{value, true}
		}
	}
	return labelValue{}
}

// cutText undoes appendText.
func cutText(key string) (text, rest string) {
	if end := 1 + int(key[0]); key[0] < 0x80 { // the length is one byte
		return key[1:end], key[end:]
	}
	length, width := binary.Uvarint([]byte(key[:min(len(key), binary.MaxVarintLen64)]))
	return key[width : width+int(length)], key[width+int(length):]
}
