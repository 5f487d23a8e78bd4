package cmd

import (
	"fmt"

	"clarkcant/internal/node/rest"
	"clarkcant/internal/shell/recent"
)

// lastConversation stands for the conversation that this terminal last wrote to on a node.
const lastConversation = "last"

// resolveConversation returns the id that name stands for: itself, unless it is "last".
func (a *app) resolveConversation(node rest.Node, name string) (string, error) {
	if name != lastConversation {
		return name, nil
	}
	id, err := a.recent(node).Get()
	switch {
	case err != nil:
		return "", fmt.Errorf("cannot read which conversation was the last: %w\nName it by its id; \"clarkcant conversations\" lists them", err)
	case id == "":
		return "", usagef("there is no last conversation with %s yet\nStart one with \"clarkcant ask\", or take an id from \"clarkcant conversations\"", node.Address)
	}
	return id, nil
}

func (a *app) recent(node rest.Node) recent.Store {
	return recent.Store{StateHome: a.env.StateHome, Node: node.Address, Terminal: recent.ThisTerminal()}
}
