"""Each channel proposes the characters that one family of disguises could stand for, at a cost."""
