package input

import (
	"strings"
	"testing"

	"clarkcant/internal/node/timeline"
)

func TestAnswerByNumberMeansWhatWasShown(t *testing.T) {
	fromZero := []timeline.Option{{ID: "0", Label: "Red"}, {ID: "1", Label: "Green"}, {ID: "2", Label: "Sky blue"}}
	amounts := []timeline.Option{{ID: "two", Label: "2"}, {ID: "five", Label: "5"}}
	for _, test := range []struct {
		options    []timeline.Option
		line, want string
	}{{fromZero, "1", "0"}, {fromZero, "3 1", "2,0"}, {fromZero, "sky blue, 2", "2,1"}, {amounts, "2", "two"}, {amounts, "b", "five"}} {
		answer, err := AnswerByNumber(timeline.Block{QuestionType: timeline.MultiChoice, Options: test.options}, test.line)
		if got := strings.Join(answer.OptionIDs, ","); err != nil || got != test.want {
			t.Errorf("%q gave %q, %v", test.line, got, err)
		}
	}
}
