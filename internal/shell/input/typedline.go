package input

import (
	"runtime"
	"strings"
)

// CheckNotCut refuses text from a terminal that hands over whole lines, if one of them fills
// the terminal's buffer. What did not fit is dropped, and nothing tells the reader.
func CheckNotCut(typed string) error {
	longest := 4095
	if runtime.GOOS == "darwin" {
		longest = 1023
	}
	for line := range strings.SplitSeq(typed, "\n") {
		if len(line) >= longest {
			return Mistakef("the terminal cuts a line at %d bytes, so this was not sent\nSave the text in a file, and send that or pipe it in", longest)
		}
	}
	return nil
}
