package main

import "time"

func (b *bench) load(time.Duration) {}
