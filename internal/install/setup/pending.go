package setup

import (
	"bytes"
	"fmt"
	"os"

	"clarkcant/internal/install/configfile"
	"clarkcant/internal/sys/private"
)

// pending is a file that an entry needs and that is yet to be written: a secret, or config.toml.
type pending struct {
	file *configfile.File
	data []byte
}

// write plans to put data into file, unless it is there already.
func (p *plan) write(file *configfile.File, data []byte) {
	if !bytes.Equal(file.Data, data) {
		p.files = append(p.files, pending{file, data})
	}
}

// writeFiles writes all of files or none, and returns their paths.
func (s *Setup) writeFiles(files []pending) (paths []string, err error) {
	for i, next := range files {
		if s.DryRun && bytes.Equal(s.planned[next.file.Path], next.data) {
			continue // an earlier entry would have written it
		}
		if _, err := s.replace(next.file, next.data); err != nil {
			s.restoreFiles(files[:i])
			return nil, fmt.Errorf("%s: %w", next.file.Path, err)
		}
		paths = append(paths, next.file.Path)
	}
	return paths, nil
}

// restoreFiles undoes writeFiles.
func (s *Setup) restoreFiles(files []pending) {
	for _, written := range files {
		path := written.file.Path
		now, err := configfile.Read(path)
		switch {
		case err != nil:
		case written.file.Exists():
			err = s.put(now, written.file.Data)
		default:
			err = now.Delete()
			_ = os.RemoveAll(s.record(path, ""))
		}
		if err != nil {
			s.Note("%s could not be put back as it was: %v", path, explain(err))
		}
	}
}

// replace backs the file up and writes data.
func (s *Setup) replace(file *configfile.File, data []byte) (backup string, err error) {
	return s.change(file, data, func() error { return s.put(file, data) })
}

// change backs the file up and calls write, which leaves data in it.
func (s *Setup) change(file *configfile.File, data []byte, write func() error) (backup string, err error) {
	if err := file.Writable(); err != nil {
		return "", err
	}
	if s.DryRun {
		s.expect(file.Path, data)
		return "", nil
	}
	if backup, err = s.backUp(file); err != nil {
		return "", fmt.Errorf("it cannot be backed up: %w", err)
	}
	return backup, explain(write())
}

func (s *Setup) put(file *configfile.File, data []byte) error {
	if s.isSecret(file.Path) {
		return private.Write(file.Path, data)
	}
	return file.Replace(data)
}
