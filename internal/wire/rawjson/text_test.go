package rawjson

import "testing"

func TestWellFormed(t *testing.T) {
	for given, want := range map[string]string{
		`"é \u00e9 \ud83d\ude00"`: `"é \u00e9 \ud83d\ude00"`,
		`"\ud83d"`:                `"\ufffd"`,
		`"\ude00\ud83d\u0041"`:    `"\ufffd\ufffd\u0041"`,
		`"\ud83d\ud83d\ude00"`:    `"\ufffd\ud83d\ude00"`,
		`"\\ud83d \\\ud83d"`:      `"\\ud83d \\\ufffd"`,
		"\"\xf0\x9f\"":            "\"\uFFFD\"",
	} {
		if got := string(WellFormed([]byte(given))); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
