from markerscope.ui.shell import begin_page

begin_page("Methods")
