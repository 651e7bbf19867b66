"""Facts about characters: radicals, the two scripts, spellings, readings, fonts and look-alikes."""
