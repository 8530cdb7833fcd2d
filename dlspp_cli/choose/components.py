def choose_components(material, lags):
    return 1, ""
