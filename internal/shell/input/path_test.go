package input

import (
	"testing"
)

func TestRoutePath(t *testing.T) {
	for _, c := range []struct{ typed, bashFolder, want string }{
		{"node", "", "/node"},
		{"/node", `C:\Git`, "/node"},
		{"search/sessions?q=http://x", "", "/search/sessions?q=http://x"},
		{"C:/Program Files/Git/inbox/summary", "", "/inbox/summary"},
		{"C:/Program Files/Git/search/sessions?q=/Git/", `C:\Program Files\Git`, "/search/sessions?q=/Git/"},
		{"D:/scoop/apps/git/2.50/node", `D:\scoop\apps\git\2.50\bin`, "/node"},
		{"C:/msys64/node", "", "/node"},
		{"D:/somewhere/node", "", ""},
		{"https://example.test/node", "", ""},
		{"", "", ""},
	} {
		if got, err := RoutePath(c.typed, c.bashFolder); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q: got %q, %v; want %q", c.typed, got, err, c.want)
		}
	}
}
