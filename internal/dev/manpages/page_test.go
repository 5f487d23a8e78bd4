package main

import (
	"strings"
	"testing"
)

func TestHelpBecomesAPage(t *testing.T) {
	got := page{words: []string{"clarkcant", "node"}, summary: "Keep nodes", seeAlso: []string{"clarkcant"}}.roff(`It reads
.data in C:\home.

Usage:
  clarkcant node [flags]

Examples:
  clarkcant node add 'a b' ~/c

Available Commands:
  add           Store a node
  conversations List them

Flags:
  -h, --help         help for node
      --url address  the node's
                     address
`)
	for _, want := range []string{
		".SH NAME\nclarkcant\\-node \\- Keep nodes\n.SH SYNOPSIS\n.nf\nclarkcant node [flags]\n.fi\n",
		".SH DESCRIPTION\n.PP\nIt reads\n\\&.data in C:\\ehome.\n",
		".nf\nclarkcant node add \\(aqa b\\(aq \\(ti/c\n.fi\n",
		".TP\n\\fBadd\\fR\nStore a node\n.TP\n\\fBconversations\\fR\nList them\n",
		".TP\n\\fB\\-h, \\-\\-help\\fR\nhelp for node\n.TP\n\\fB\\-\\-url address\\fR\nthe node\\(aqs address\n",
		".SH SEE ALSO\n.BR clarkcant (1)\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}
