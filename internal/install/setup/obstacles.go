package setup

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"clarkcant/internal/install/clients"
	"clarkcant/internal/wire/rawjson"
)

// Obstacle is a setting of the client's own that keeps an entry from starting.
type Obstacle struct {
	Cause, Fix string
	// Folder is set if it applies to that folder alone.
	Folder string
}

// Obstacles returns what keeps the entry from starting, for a client that is started in dir.
func (e *Entry) Obstacles(m clients.Machine, dir string) []Obstacle {
	var obstacles []Obstacle
	if e.Disabled {
		obstacles = append(obstacles, Obstacle{Cause: "switched off in " + e.Path, Fix: "Switch it on in " + e.Client.Title})
	}
	for _, list := range e.Client.Lists {
		if list.OnlyForProjectEntries && e.Project == "" {
			continue
		}
		for _, path := range e.Client.FilesOf(list, m, dir) {
			obstacles = append(obstacles, e.obstaclesIn(path, list)...)
		}
	}
	return obstacles
}

// obstaclesIn passes over a file that cannot be read, which the client reports itself.
func (e *Entry) obstaclesIn(path string, list clients.List) []Obstacle {
	doc := e.doc
	if path != e.Path {
		var err error
		doc, err = open(path, e.Client.Syntax)
		if err != nil {
			return nil
		}
	}
	if !list.PerFolder {
		names, _ := doc.Get(list.Key...)
		return e.obstacleFrom(names, list, path, "")
	}
	var obstacles []Obstacle
	for _, folder := range foldersThatNameUs(doc, e.Client, e.Name) {
		if e.Project == "" || isSameFolder(folder.Key, e.Project) {
			names := rawjson.ObjectOf(folder.Value).Get(list.Key[0])
			obstacles = append(obstacles, e.obstacleFrom(names, list, path, folder.Key)...)
		}
	}
	return obstacles
}

func (e *Entry) obstacleFrom(value []byte, list clients.List, path, folder string) []Obstacle {
	var names []string
	if json.Unmarshal(value, &names) != nil || names == nil {
		return nil
	}
	where := strings.Join(list.Key, ".") + " in " + path
	if folder != "" {
		where += ", for the folder " + folder + ","
	}
	cause := e.Client.Title + " does not start it, because " + where
	switch isListed := slices.Contains(names, e.Name); {
	case list.Allows && !isListed:
		return []Obstacle{{cause + " leaves it out", fmt.Sprintf("Add %q to that list", e.Name), folder}}
	case !list.Allows && isListed:
		return []Obstacle{{cause + " names it", fmt.Sprintf("Take %q out of that list", e.Name), folder}}
	}
	return nil
}
