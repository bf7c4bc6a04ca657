"""Times whole zipper commands beside their peers. Run it with `./run bench`."""
