package lineedit

import (
	"strings"
	"testing"

	readline "github.com/nyaosorg/go-readline-ny"
)

func TestLayOut(t *testing.T) {
	// The window has 8 columns and 3 rows, and | is the cursor.
	for _, test := range []struct {
		typed, want string
		row, column int
	}{
		{"|", "> ", 0, 2},
		{"abcde|", "> abcde", 0, 7},
		{"abcde|fg", "> abcde/fg", 1, 0},
		{"ab世界|", "> ab世/界", 1, 2},
		{"abcde\u0301|", "> abcde\u0301", 0, 7},
		{"a|\n" + tab + "b\n", "> a/    b/", 0, 3},
		{"1\n2\n3\n4|\n5", "2/3/4", 2, 1},
		{"|1\n2\n3\n4", "> 1/2/3", 0, 2},
		{"\x1b[2J|", "> ^[[2J", 0, 7},
	} {
		before, after, _ := strings.Cut(test.typed, "|")
		var cells []readline.Cell
		for _, character := range readline.StringToMoji(before + after) {
			cells = append(cells, readline.Cell{Moji: character})
		}
		got := layOut("> ", cells, readline.MojiCountInString(before), 8, 3)
		var rows []string
		for _, row := range got.rows {
			rows = append(rows, row.text)
		}
		if strings.Join(rows, "/") != test.want || got.row != test.row || got.column != test.column {
			t.Errorf("%q gave %+v", test.typed, got)
		}
	}
}
