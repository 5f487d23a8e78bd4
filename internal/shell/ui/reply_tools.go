package ui

import (
	"cmp"
	"strings"

	"clarkcant/internal/wire/rawjson"
)

// longestToolLine bounds a tool's line where there is no window, since an argument may be a whole file.
const longestToolLine = 200

// ToolStarted shows that Clark is using a tool, and on what. args is the call's JSON.
func (r *Reply) ToolStarted(id, name, label string, args []byte) {
	label = "[" + cmp.Or(label, name) + "]"
	if r.toolLabels == nil {
		r.toolLabels = map[string]string{}
	}
	r.toolLabels[id] = label
	r.tools++
	r.noteTool(Dim, label+" "+subjectOf(args))
}

// ToolEnded shows the start of a tool's output, and that it failed if it did.
func (r *Reply) ToolEnded(id string, failed bool, result string) {
	result = strings.TrimSpace(result)
	switch {
	case failed:
		r.noteTool(Red, strings.TrimSuffix(cmp.Or(r.toolLabels[id], "[tool]")+" failed: "+result, ": "))
	case result != "":
		r.noteTool(Dim, "output: "+result)
	}
}

// noteTool keeps to a row and a half, which wraps to two.
func (r *Reply) noteTool(style Style, text string) {
	r.Pause()
	r.Notes.Notef(style, "%s", shorten(strings.TrimSpace(text), min(r.Notes.columns()/2*3, longestToolLine)))
	r.Wait()
}

// subjectOf returns the argument that best says what a tool is working on: a well-known one, or the first text.
func subjectOf(args []byte) string {
	members := rawjson.ObjectOf(args)
	var texts []string
	for _, key := range []string{"command", "query", "pattern", "url", "path"} {
		texts = append(texts, rawjson.String(members.Get(key)))
	}
	for _, member := range members {
		texts = append(texts, rawjson.String(member.Value))
	}
	return cmp.Or(texts...)
}
