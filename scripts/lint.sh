#!/usr/bin/env bash
# Lints the scripts that are not Rust, with tools that it installs under target/.
