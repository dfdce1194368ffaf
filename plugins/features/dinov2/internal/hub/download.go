package hub

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// store puts a file among the cache's blobs, and links path to it. It holds the lock that the hub's own library takes.
func (c *Client) store(ctx context.Context, file remote, m Model, path string) error {
	const lockPoll = 200 * time.Millisecond
	blob := filepath.Join(c.Cache, m.folder(), "blobs", file.checksum)
	lock := flock.New(filepath.Join(c.Cache, ".locks", m.folder(), file.checksum+".lock"), flock.SetPermissions(0o664))
	for _, inside := range []string{path, blob, lock.Path()} {
		if err := os.MkdirAll(filepath.Dir(inside), 0o777); err != nil {
			return fmt.Errorf("%w; set HF_HOME to a folder that you can write to", err)
		}
	}
	if _, err := lock.TryLockContext(ctx, lockPoll); err != nil {
		return err
	}
	defer func() { _ = lock.Unlock() }() // the end of the process frees it too
	if exists(path) {
		return nil
	}
	if !exists(blob) {
		if err := c.download(ctx, file, blob); err != nil {
			return err
		}
	}
	_ = os.Symlink(filepath.Join("..", "..", "blobs", file.checksum), path)
	if !exists(path) {
		return os.Rename(blob, path) // Windows allows few users to make links
	}
	return nil
}

// download gives a file its name only once it is whole and checked. What came of it stays for the next try.
func (c *Client) download(ctx context.Context, file remote, path string) error {
	partial, err := os.OpenFile(path+".incomplete", os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	err = c.complete(ctx, file, partial)
	if err == nil {
		err = file.verify(partial)
	}
	if err := errors.Join(err, partial.Sync(), partial.Close()); err != nil {
		if errors.Is(err, errDamaged) {
			return errors.Join(err, os.Remove(partial.Name()))
		}
		return err
	}
	return os.Rename(partial.Name(), path)
}

// complete resumes a broken transfer for as long as each try gets further.
func (c *Client) complete(ctx context.Context, file remote, partial *os.File) error {
	have, err := partial.Seek(0, io.SeekEnd)
	for err == nil && have < file.size {
		before, failure := have, c.transfer(ctx, file, partial, have)
		have, err = partial.Seek(0, io.SeekEnd)
		if err == nil && have <= before {
			return errors.Join(failure, fmt.Errorf("%d of its %d bytes have come, and the next run goes on from there", have, file.size))
		}
	}
	return err
}

// transfer adds to a partial file that has some bytes.
func (c *Client) transfer(ctx context.Context, file remote, partial *os.File, have int64) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.Patience, func() { cancel(errSilent) })
	defer silence.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, file.address, nil)
	if err != nil {
		return err
	}
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	response, err := (&http.Client{Transport: c}).Do(request)
	if err != nil {
		return unreachable(err)
	}
	defer func() { _ = response.Body.Close() }() // it was only read
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK: // the server sends it all again
		have = 0
	default:
		return refusal(response)
	}
	_, err = io.Copy(io.NewOffsetWriter(partial, have), io.TeeReader(io.LimitReader(response.Body, file.size-have), counter(func(n int) {
		silence.Reset(c.Patience)
		have += int64(n)
		c.Progress(have, file.size)
	})))
	return err
}

// A counter is told the size of all that is written to it.
type counter func(bytes int)

func (c counter) Write(p []byte) (int, error) {
	c(len(p))
	return len(p), nil
}

var errDamaged = errors.New("what came does not have the checksum that the hub gives, and was thrown away; try again")

func (r remote) verify(file io.ReaderAt) error {
	hash := sha256.New()
	if len(r.checksum) == hex.EncodedLen(sha1.Size) {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", r.size)
	}
	if _, err := io.Copy(hash, io.NewSectionReader(file, 0, r.size+1)); err != nil { // a byte too many must show
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != r.checksum {
		return errDamaged
	}
	return nil
}
