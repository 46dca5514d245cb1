"""What `import scipy` gives: only its submodules."""
