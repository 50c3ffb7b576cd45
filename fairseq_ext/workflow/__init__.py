"""What the recipes call: a runner that skips finished steps, and the choice of training flags."""
