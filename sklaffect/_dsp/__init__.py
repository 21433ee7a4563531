"""Signal processing as plain array functions, under the thin estimators of `sklaffect.features`."""
