package rest

import (
	"bytes"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"clarkcant/internal/node/conversation"
	"clarkcant/internal/wire/rawjson"
)

// WriteJoined writes pages as the indented body of one page that holds them all.
// Messages go out as they come; the keys keep the node's order, except that
// those which sum up several pages have to follow the messages.
func WriteJoined(out io.Writer, pages iter.Seq2[conversation.Page, error]) error {
	joined := joiner{
		encoder: jsontext.NewEncoder(out, append([]jsontext.Options{jsontext.WithIndent("  "), jsontext.PreserveRawStrings(true)}, rawjson.Lenient...)...),
		widgets: map[string][]jsontext.Value{"pins": {}, "instances": {}, "snapshots": {}},
		seen:    map[widget]bool{},
	}
	for page, err := range pages {
		if err != nil {
			return err
		}
		joined.add(page)
		if joined.err != nil {
			break
		}
	}
	return joined.err
}

type joiner struct {
	encoder *jsontext.Encoder
	err     error // the first failure to write

	written     []string // the keys up to the messages, and nil before the first page
	firstWindow rawjson.Object
	sequences   []run
	// widgets gathers the lists that each page repeats in whole or in part, with each item once.
	widgets map[string][]jsontext.Value
	seen    map[widget]bool
}

type widget struct{ list, json string }

// run is a stretch of consecutive sequence numbers, so that a conversation needs about one.
type run struct{ first, last int }

func (j *joiner) add(page conversation.Page) {
	if j.written == nil && page.Last {
		j.value(page.Body)
		return
	}
	members := rawjson.ObjectOf(page.Body)
	if j.written == nil {
		j.start(members)
	}
	for _, message := range page.Raw {
		j.value(message)
	}
	for list := range j.widgets {
		for _, item := range rawjson.Items(members.Get(list), math.MaxInt) {
			if key := (widget{list, string(item)}); !j.seen[key] {
				j.seen[key] = true
				j.widgets[list] = append(j.widgets[list], item.Clone())
			}
		}
	}
	window, _ := decode[struct{ Sequences []int }](members.Get("window"), nil) // an older node has none
	for _, sequence := range window.Value.Sequences {
		if end := len(j.sequences) - 1; end >= 0 && j.sequences[end].last+1 == sequence {
			j.sequences[end].last++
		} else {
			j.sequences = append(j.sequences, run{sequence, sequence})
		}
	}
	if page.Last {
		j.finish(members)
	}
}

func (j *joiner) start(first rawjson.Object) {
	j.firstWindow = rawjson.ObjectOf(bytes.Clone(first.Get("window")))
	j.token(jsontext.BeginObject)
	for _, member := range first {
		if member.Key == "window" || j.widgets[member.Key] != nil {
			continue
		}
		j.written = append(j.written, member.Key)
		j.token(jsontext.String(member.Key))
		if member.Key == "messages" {
			break
		}
		j.value(member.Value)
	}
	j.token(jsontext.BeginArray)
}

func (j *joiner) finish(last rawjson.Object) {
	j.token(jsontext.EndArray)
	for _, member := range last {
		if slices.Contains(j.written, member.Key) {
			continue
		}
		j.token(jsontext.String(member.Key))
		switch list := j.widgets[member.Key]; {
		case list != nil:
			j.value(rawjson.Array(list))
		case member.Key == "window":
			j.window(rawjson.ObjectOf(member.Value))
		default:
			j.value(member.Value)
		}
	}
	j.token(jsontext.EndObject)
}

// window writes one that starts where the first page's does and ends with last.
func (j *joiner) window(last rawjson.Object) {
	j.token(jsontext.BeginObject)
	for _, member := range last {
		j.token(jsontext.String(member.Key))
		switch start := j.firstWindow.Get(member.Key); {
		case member.Key == "sequences":
			j.token(jsontext.BeginArray)
			for _, run := range j.sequences {
				for sequence := run.first; sequence <= run.last; sequence++ {
					j.token(jsontext.Int(int64(sequence)))
				}
			}
			j.token(jsontext.EndArray)
		case start != nil && (member.Key == "fromSequence" || member.Key == "hasOlder"):
			j.value(start)
		default:
			j.value(member.Value)
		}
	}
	j.token(jsontext.EndObject)
}

func (j *joiner) token(token jsontext.Token) {
	if j.err == nil {
		j.err = j.encoder.WriteToken(token)
	}
}

func (j *joiner) value(value jsontext.Value) {
	if j.err == nil {
		j.err = j.encoder.WriteValue(value)
	}
}
