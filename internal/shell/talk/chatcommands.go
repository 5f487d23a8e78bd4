package talk

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"clarkcant/internal/shell/input"
	"clarkcant/internal/shell/prompt"
)

// ChatHelp lists chat's commands and keys. It fits a window of 40 columns.
const ChatHelp = `/file PATH...   attach files, or with no
                path take them off
/copy           copy the last reply
/new [WORDS]    start a conversation
/resume [WORDS] go back to one, by title
/inbox, /work, /search WORDS
                as those commands do
/answer WORDS   answer, from a script
/help           show this
/exit, /quit    leave, as Ctrl-D does
Other /commands go to the node.

Enter           send
Ctrl-J          start a new line, as do
                Shift-Enter, Alt-Enter
Ctrl-G          open the draft in your
                $EDITOR
Up, Down        move, or recall messages
Ctrl-R          search those
Tab             complete a /command or a
                path, or open a paste
Esc             stop the reply
Ctrl-C          stop the reply, or clear
                the draft (Up has it)
Ctrl-Z          suspend
`

// ownCommands are those that chat takes itself, apart from /answer.
var ownCommands = []string{"/copy", "/exit", "/file", "/help", "/inbox", "/new", "/quit", "/resume", "/search", "/work"}

const backgroundCommand = "/background"

// nodeCommands are those that the node is known to answer itself. Any other word with a slash, such as /var, may start a message.
var nodeCommands = []string{
	backgroundCommand, "/changelog", "/develop", "/login", "/logout", "/model", "/report", "/sessions", "/settings", "/thinking",
}

// errExit is /exit.
var errExit = errors.New("exit")

// take acts on one line.
func (c *chat) take(ctx context.Context, line prompt.Line) error {
	text := strings.TrimSpace(line.Text)
	command, words := splitCommand(text)
	switch {
	case line.Refusal != nil:
		return line.Refusal
	case c.choices != nil && command == "":
		return c.pick(ctx, text)
	case c.choices != nil && command == "/resume" && isNumber(words):
		return c.pick(ctx, words)
	}
	c.choices = nil
	switch {
	case slices.Contains(ownCommands, command):
		return c.runCommand(ctx, command, words)
	case slices.Contains(nodeCommands, command):
		return c.say(ctx, text)
	}
	return c.takeWords(ctx, line)
}

func isNumber(text string) bool {
	_, err := strconv.Atoi(text)
	return err == nil
}

// takeWords acts on a line that is a message, or the answer to the open question.
func (c *chat) takeWords(ctx context.Context, line prompt.Line) error {
	text := strings.TrimSpace(line.Text)
	command, words := splitCommand(text)
	unseen := c.checkSeen(line)
	switch {
	case text == "":
		if c.asked != nil && unseen == nil {
			c.skipQuestion()
		}
		return nil
	case unseen != nil:
		return unseen
	case command == "/answer":
		return c.answer(ctx, words)
	case c.asked == nil:
		return c.say(ctx, line.Text)
	case !c.Person:
		return c.unseenByScript()
	}
	return c.answer(ctx, text)
}

func (c *chat) runCommand(ctx context.Context, command, words string) error {
	switch command {
	case "/file":
		return c.attach(words)
	case "/new":
		return c.startAnew(ctx, words)
	case "/resume":
		return c.findConversation(ctx, words)
	case "/inbox", "/search", "/work":
		return c.RunCommand(ctx, command[1:], strings.Fields(words))
	}
	if words != "" {
		return input.Mistakef("%s takes no words\nType it alone, or start your message with another word", command)
	}
	switch command {
	case "/copy":
		return c.copyReply(ctx)
	case "/help":
		c.Out.Printf("%s", ChatHelp)
		return nil
	}
	return errExit
}

// splitCommand returns a line's slash command, in lower case, and the words after it. A path is no command.
func splitCommand(line string) (command, words string) {
	end := strings.IndexFunc(line, unicode.IsSpace)
	if end < 0 {
		end = len(line)
	}
	if strings.LastIndexByte(line[:end], '/') != 0 {
		return "", ""
	}
	return strings.ToLower(line[:end]), strings.TrimSpace(line[end:])
}

// startAnew leaves the conversation. The next message, which may be words, starts another.
func (c *chat) startAnew(ctx context.Context, words string) error {
	c.leave()
	c.enter("")
	if words != "" {
		return c.say(ctx, words)
	}
	c.notef("your next message starts a new conversation")
	return nil
}

// CompleteChat completes chat's own commands, and the paths after /file.
func CompleteChat(typed string) (completed string, choices []string, ok bool) {
	if command, paths, found := strings.Cut(typed, " "); found && strings.EqualFold(command, "/file") {
		completed, choices = input.CompletePath(paths)
		return command + " " + completed, choices, true
	}
	choices = slices.DeleteFunc(append([]string{"/answer"}, ownCommands...), func(command string) bool { return !strings.HasPrefix(command, typed) })
	switch {
	case typed == "" || len(choices) == 0:
		return "", nil, false
	case len(choices) == 1:
		return choices[0] + " ", nil, true
	}
	return typed, choices, true
}
