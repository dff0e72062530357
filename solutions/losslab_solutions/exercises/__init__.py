"""The exercises of each lecture: reference, inputs, parts, hints and mistakes together."""
