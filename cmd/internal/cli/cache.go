package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/potts/potts/core/cache"
	"github.com/potts/potts/core/host"
)

func cacheCommand() *cobra.Command {
	show := func(command *cobra.Command, _ []string) error {
		store, err := cache.InFolder(host.CacheDir())
		if store == nil {
			return cmp.Or(err, errors.New("there is no cache; set POTTS_CACHE_DIR to have one"))
		}
		if command.Name() == "clear" {
			if err := store.Clear(); err != nil {
				return err
			}
		}
		entries, size, err := store.Usage()
		if err == nil {
			fmt.Printf("%s: %d entries, %s of at most %s\n", store.Folder, entries, humanize.IBytes(uint64(size)), humanize.IBytes(uint64(store.Limit)))
		}
		return err
	}
	command := &cobra.Command{
		Use:   "cache",
		Short: "Show or clear the cache of training results",
		Long:  "Cache shows where training results are kept, and how much there is.\n\nPOTTS_CACHE_DIR moves the cache, and POTTS_CACHE_SIZE bounds it.",
		Args:  cobra.NoArgs,
		RunE:  show,
	}
	command.AddCommand(
		&cobra.Command{Use: "show", Short: "Show the cache's folder and size", Args: cobra.NoArgs, RunE: show},
		&cobra.Command{Use: "clear", Short: "Remove everything from the cache", Args: cobra.NoArgs, RunE: show},
	)
	return command
}
