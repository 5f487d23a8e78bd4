package schema

import (
	"strings"
	"testing"
)

// expect compares a result with want; a want that starts with ! is part of an error.
func expect(t *testing.T, given, got string, err error, want string) {
	t.Helper()
	if refusal, refused := strings.CutPrefix(want, "!"); refused {
		if err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("%.60s: got %q, %v; want an error with %q", given, got, err, refusal)
		}
	} else if err != nil || got != want {
		t.Errorf("%.60s: got %s, %v; want %s", given, got, err, want)
	}
}

var testSchema = Read([]byte(`{"type":"object","additionalProperties":false,"properties":{
	"text":{"type":"string","maxLength":6}, "conversationId":{"type":"string"}, "after":{"type":"integer"},
	"ratio":{"type":"number"}, "sure":{"type":"boolean"}, "ids":{"type":"array","items":{"type":"string"}},
	"sizes":{"type":"array","items":{"type":"integer"}}, "extra":{"type":"object"}, "either":{"type":["integer","null"]}}}`))

func TestFromPairs(t *testing.T) {
	for pairs, want := range map[string]string{
		"text=12|after=007":             `{"text":"12","after":7}`,
		`text=a="<b>`:                   `{"text":"a=\"<b>"}`,
		"text=":                         `{"text":""}`,
		"after=90071992547409930000001": `{"after":90071992547409930000001}`,
		"ratio=1.50|sure=No":            `{"ratio":1.50,"sure":false}`,
		"ids=a, 1|sizes=1,2|ids=c":      `{"ids":["a","1","c"],"sizes":[1,2]}`,
		`ids=["a,b"]`:                   `{"ids":["a,b"]}`,
		"ids=":                          `{"ids":[]}`,
		`extra={"a":1}|either=null`:     `{"extra":{"a":1},"either":null}`,
		"after=1.5":                     "!after must be of type integer",
		"after=":                        "!after must be of type integer",
		"ratio=NaN":                     "!ratio must be of type number",
		"sure=maybe":                    "!sure must be of type boolean",
		"sizes=1,x":                     "!each item of sizes",
		"extra=[]":                      "!extra must be of type object",
		"text=😀😀😀!":                     "!7 characters",
		"text=a|text=b":                 "!twice",
		"text=a|b":                      `!"b" is not key=value`,
		"conversation_id=c":             `!did you mean "conversationId"`,
		"conv=c":                        `!did you mean "conversationId"`,
	} {
		got, err := testSchema.FromPairs(strings.Split(pairs, "|"))
		expect(t, pairs, string(got), err, want)
	}
}

func TestFromJSON(t *testing.T) {
	for text, want := range map[string]string{
		"{\r\n \"ratio\": 1e3, \"text\": \"\\u0061\" }\n": `{"ratio":1e3,"text":"\u0061"}`,
		`{"txet":"a"}`:  `!did you mean "text"`,
		`{"after":"5"}`: "!after must be of type integer",
		"{\ntext:a}":    "!not JSON (line 2",
		`[]`:            "!one JSON object",
	} {
		got, err := testSchema.FromJSON(text)
		expect(t, text, string(got), err, want)
	}
}

func TestUnlistedArguments(t *testing.T) {
	for schema, want := range map[string]string{
		`{"type":"object"}`: `{"n":1,"s":"x"}`,
		`{"properties":{"a":{}},"additionalProperties":true}`: `{"n":1,"s":"x"}`,
		`{"properties":{"a":{}}}`:                             `!unknown argument "n"`,
		`{"properties":{},"additionalProperties":false}`:      "!there are none",
	} {
		got, err := Read([]byte(schema)).FromPairs([]string{"n=1", "s=x"})
		expect(t, schema, string(got), err, want)
	}
}

func TestOnlyANearNameIsSuggested(t *testing.T) {
	for typed, want := range map[string]bool{"gren": true, "Rad": true, "purple": false, "2": false} {
		if err := Unknown("option", typed, []string{"Red", "Green"}); strings.Contains(err.Error(), "did you mean") != want {
			t.Error(err)
		}
	}
}
