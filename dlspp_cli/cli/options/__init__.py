"""Every option, declared once as the annotation of a command's parameter.

None stands for an option that was not given. Defaults and checks belong to the settings classes, which Python shares.
"""
