"""What the neural models share. Only these models import torch."""
