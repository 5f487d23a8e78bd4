package cmd

import "github.com/rogpeppe/go-internal/testscript"

func init() {
	// split-token sets $TOKEN_START and $TOKEN_END to the token's halves.
	scriptCommands["split-token"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		token := ts.Getenv("CLARKCANT_TOKEN")
		ts.Setenv("TOKEN_START", token[:len(token)/2])
		ts.Setenv("TOKEN_END", token[len(token)/2:])
	}
}
